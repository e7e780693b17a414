import { Button, Group, Loader, Text } from "@mantine/core";
import { Download, FileQuestion, FileWarning, Info } from "lucide-react";
import type { ReactNode } from "react";
import { useBounds } from "../policy/useBounds";
import { common } from "../words/common";
import { explain } from "../words/explain";
import { words } from "../words/language";
import { type TaskFile, useDownload } from "./FileActions";
import css from "./Preview.module.css";

const t = words({ download: ["Download the file", "下载文件"] });

/** A line above the content. */
export function Note({ children, action }: { children: ReactNode; action?: ReactNode }) {
  return (
    <div className={css.note} role="status">
      <Info size={15} />
      <span>{children}</span>
      {action}
    </div>
  );
}

export function Waiting({ label }: { label: string }) {
  return (
    <div className={css.centre} role="status">
      <Loader size="sm" color="gray" />
      <Text size="sm" c="dimmed">
        {label}
      </Text>
    </div>
  );
}

export function Nothing({ children, file }: { children: ReactNode; file?: TaskFile }) {
  return (
    <div className={css.centre}>
      <FileQuestion size={28} />
      <Text size="sm">{children}</Text>
      {file && <DownloadButton file={file} />}
    </div>
  );
}

export function Trouble({ error, file, onRetry }: { error: unknown; file?: TaskFile; onRetry?: () => void }) {
  return (
    <div className={css.centre}>
      <FileWarning size={28} />
      <Text size="sm" role="alert">
        {explain(error)}
      </Text>
      <Group gap="xs" justify="center">
        {onRetry && (
          <Button variant="default" size="xs" onClick={() => onRetry()}>
            {common.retry}
          </Button>
        )}
        {file && <DownloadButton file={file} />}
      </Group>
    </div>
  );
}

/** The keyboard can scroll it, although it may hold nothing that takes the focus. */
export function Scrolling({
  label,
  className = "",
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
    <section className={`${css.scrolling} ${className}`} aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

function DownloadButton({ file }: { file: TaskFile }) {
  const saving = useDownload(file);
  if (!useBounds().downloads) return null;
  return (
    <Button
      variant="default"
      size="xs"
      leftSection={<Download size={15} />}
      loading={saving.isPending}
      onClick={() => saving.mutate()}
    >
      {t.download}
    </Button>
  );
}
