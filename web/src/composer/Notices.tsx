import { Anchor } from "@mantine/core";
import type { Schemas } from "../api/client";
import { Notice } from "../look/Notice";
import { words } from "../words/language";
import type { Attachment, Setup } from "./draft";
import { isImage } from "./references";

const t = words({
  blind: [
    "This model cannot see images. It can still work on the file, but choose another if it has to look at it.",
    "当前模型无法查看图片。它仍能处理这个文件；如需识别图中内容，请换一个模型。",
  ],
  outside: [
    (names: string) => `Outside the workspace: ${names}.`,
    (names: string) => `${names} 在工作区之外。`,
  ],
  asks: [" You will be asked before it is read.", "读取前会先征求你的同意。"],
  copied: [
    "Files from outside the workspace are copied into it. The originals stay as they are.",
    "外部文件会复制到工作区，原文件保持不变。",
  ],
  chat: ["Chat cannot open files or use skills.", "聊天模式无法打开文件或使用技能。"],
  toWork: ["Switch to Work", "切换到工作"],
});

type Props = {
  attachments: Attachment[];
  named: Schemas["NamedFile"][];
  namesAny: boolean;
  setup: Setup;
  vision: boolean;
  onWork?: () => void;
};

/** What the user should know of the files in a message before sending it. */
export function FileNotices({ attachments, named, namesAny, setup, vision, onWork }: Props) {
  if (setup.mode === "chat")
    return (
      (namesAny || attachments.length > 0) && (
        <Notice slim tone="warn">
          {t.chat}{" "}
          {onWork && (
            <Anchor component="button" inherit c="inherit" underline="always" onClick={onWork}>
              {t.toWork}
            </Anchor>
          )}
        </Notice>
      )
    );
  const outside = named.filter((file) => file.outside).map(({ path }) => path);
  const paths = [...attachments.map(({ name }) => name), ...named.map(({ path }) => path)];
  const free = setup.mode === "agent" && setup.access === "full";
  return (
    <>
      {attachments.some(({ kind }) => kind === "file") && <Notice slim>{t.copied}</Notice>}
      {!vision && paths.some(isImage) && (
        <Notice slim tone="warn">
          {t.blind}
        </Notice>
      )}
      {outside.length > 0 && (
        <Notice slim tone="warn">
          {t.outside(outside.join(", ")) + (free ? "" : t.asks)}
        </Notice>
      )}
    </>
  );
}
