import { CloseButton, Progress, Text } from "@mantine/core";
import { CircleAlert, FileText, FolderOpen, ListChecks } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { baseName, size } from "../words/figures";
import { words } from "../words/language";
import { contentOf, detach } from "./attaching";
import css from "./Composer.module.css";
import type { Attachment, DraftStore } from "./draft";

const t = words({
  attached: ["Attached", "附件"],
  remove: [(name: string) => `Remove ${name}`, (name: string) => `移除 ${name}`],
  copying: [(name: string) => `Copying ${name}`, (name: string) => `正在复制 ${name}`],
  failed: ["Not copied", "未能复制"],
  inPlace: ["Used where it is", "直接使用原文件"],
  renamed: ["A copy, under a readable name", "副本，已改为可读的名称"],
  check: ["Has to pass", "必须通过的检查"],
});

export function Attachments({ store, checks }: { store: DraftStore; checks: string[] }) {
  const { attachments } = store.use();
  if (!attachments.length && !checks.length) return null;
  return (
    <ul className={css.attachments} aria-label={t.attached}>
      {attachments.map((each) => (
        <Tile
          key={each.key}
          name={each.kind === "local" ? baseName(each.path) : (each.copy?.path ?? each.name)}
          icon={<Likeness attachment={each} />}
          onRemove={() => detach(store, each)}
        >
          <Detail attachment={each} />
        </Tile>
      ))}
      {checks.map((check) => (
        <Tile
          key={check}
          name={check}
          icon={<ListChecks size={18} />}
          onRemove={() => store.set({ checks: checks.filter((other) => other !== check) })}
        >
          <Note>{t.check}</Note>
        </Tile>
      ))}
    </ul>
  );
}

function Tile(props: { name: string; icon: ReactNode; children: ReactNode; onRemove: () => void }) {
  return (
    <li className={css.tile}>
      <span className={css.likeness}>{props.icon}</span>
      <div className={css.about}>
        <Text size="sm" lh={1.3} truncate title={props.name}>
          {props.name}
        </Text>
        {props.children}
      </div>
      <CloseButton size="sm" aria-label={t.remove(props.name)} onClick={props.onRemove} />
    </li>
  );
}

function Detail({ attachment }: { attachment: Attachment }) {
  const { progress, problem, name } = attachment;
  if (progress !== undefined)
    return (
      <Progress
        mt={6}
        size="sm"
        value={progress * 100}
        animated={progress === 1}
        aria-label={t.copying(name)}
      />
    );
  if (problem) return <Note>{t.failed}</Note>;
  if (attachment.kind === "local") return <Note>{attachment.copied ? t.renamed : t.inPlace}</Note>;
  return <Note>{attachment.kind === "file" ? size(attachment.size) : attachment.files.join(", ")}</Note>;
}

function Note({ children }: { children: string }) {
  return (
    <Text size="xs" c="dimmed" truncate title={children}>
      {children}
    </Text>
  );
}

function Likeness({ attachment }: { attachment: Attachment }) {
  const file = contentOf(attachment);
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    // Not SVG, whose scripts would have the app's origin if the picture were opened by itself.
    if (!file || !/^image\/(png|jpeg|gif|webp)$/.test(file.type)) return;
    const made = URL.createObjectURL(file);
    setAddress(made);
    return () => URL.revokeObjectURL(made);
  }, [file]);
  if (attachment.problem) return <CircleAlert size={18} color="var(--bad)" />;
  if (address) return <img src={address} alt="" onError={() => setAddress(undefined)} />;
  const folder = attachment.kind === "sample" || (attachment.kind === "local" && attachment.folder);
  return folder ? <FolderOpen size={18} /> : <FileText size={18} />;
}
