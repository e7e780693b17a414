import { ActionIcon, Group, Tooltip } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { Check, Copy, Download, FolderOpen } from "lucide-react";
import type { ReactNode } from "react";
import { $api } from "../api/client";
import { download } from "../api/download";
import { computerOf, folderOf, on } from "../computers/places";
import { SendTo } from "../computers/SendTo";
import { useAtTheHub } from "../devices/useDevices";
import { useBounds } from "../policy/useBounds";
import { useTask } from "../task/useTask";
import { common } from "../words/common";
import { baseName } from "../words/figures";
import { words } from "../words/language";

const t = words({
  reveal: ["Show in folder", "在文件夹中显示"],
  copyPath: ["Copy path", "复制路径"],
  download: ["Download", "下载"],
});

/** `id` is the task's, and `path` is as its record spells it. */
export type TaskFile = { id: string; path: string };

export function FileActions({ id, path, folder }: TaskFile & { folder: boolean }) {
  const task = useTask(id).data;
  const workspace = task?.as_itself ? undefined : task?.fetched || task?.workspace;
  const computer = computerOf(workspace);
  const whole =
    workspace && absolute(folderOf(workspace), task?.fetched ? path.replace(/^\//, "outside/") : path);
  const atTheHub = useAtTheHub();
  const { downloads } = useBounds(task?.expert);
  const clipboard = useClipboard();
  const reveal = $api.useMutation("post", "/api/tasks/{id}/file/reveal");
  const saving = useDownload({ id, path });
  return (
    <Group gap={0} wrap="nowrap">
      {atTheHub && !computer && (
        <Action
          label={t.reveal}
          busy={reveal.isPending}
          onClick={() => reveal.mutate({ params: { path: { id }, query: { path } } })}
        >
          <FolderOpen size={17} />
        </Action>
      )}
      {whole && <SendTo source={on(computer, whole)} />}
      {!task?.as_itself && (
        <Action
          label={clipboard.copied ? common.copied : t.copyPath}
          onClick={() => whole && clipboard.copy(whole)}
        >
          {clipboard.copied ? <Check size={17} /> : <Copy size={17} />}
        </Action>
      )}
      {downloads && !folder && (
        <Action label={t.download} busy={saving.isPending} onClick={() => saving.mutate()}>
          <Download size={17} />
        </Action>
      )}
    </Group>
  );
}

export function useDownload({ id, path }: TaskFile) {
  const route = `/api/tasks/${id}/file/content?${new URLSearchParams({ path })}`;
  return useMutation({ mutationFn: () => download(route, baseName(path)) });
}

type ActionProps = { label: string; busy?: boolean; onClick: () => void; children: ReactNode };

export function Action({ label, busy, onClick, children }: ActionProps) {
  return (
    <Tooltip label={label}>
      <ActionIcon size="lg" aria-label={label} loading={busy} onClick={onClick}>
        {children}
      </ActionIcon>
    </Tooltip>
  );
}

export const isAbsolute = (path: string) => /^(\/|\\\\|[a-z]:[\\/])/i.test(path);

function absolute(workspace: string, path: string) {
  if (isAbsolute(path)) return path;
  const separator = workspace.startsWith("/") ? "/" : "\\";
  return [workspace.replace(/[\\/]$/, ""), ...path.split("/").filter((part) => part !== ".")].join(separator);
}
