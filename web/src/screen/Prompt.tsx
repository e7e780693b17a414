import { Button, Code, Text } from "@mantine/core";
import type { MouseEvent } from "react";
import type { Schemas } from "../api/client";
import { Notice } from "../look/Notice";
import { common } from "../words/common";
import { fromServer } from "../words/explain";
import { words } from "../words/language";
import type { Gesture } from "./gestures";

const t = words({
  ok: ["OK", "确定"],
  typeHere: ["Just type. Enter ends it.", "直接输入，按 Enter 结束。"],
});

/** The keyboard stays in the picture, where the answer is typed. */
const keepFocus = (event: MouseEvent) => event.preventDefault();

/** A dialog of the agent's browser, which its picture does not show. */
export function Prompt({ prompt, send }: { prompt: Schemas["Prompt"]; send?: (gesture: Gesture) => void }) {
  const button = (label: string, chord: string, variant?: string) => (
    <Button
      size="xs"
      variant={variant}
      onMouseDown={keepFocus}
      onClick={() => send?.({ kind: "keys", chord })}
    >
      {label}
    </Button>
  );
  const actions = send && (
    <>
      {button(common.cancel, "Escape", "default")}
      {button(t.ok, "Enter")}
    </>
  );
  return (
    <Notice tone="warn" title={fromServer(prompt.question)} actions={actions}>
      {prompt.answer && <Code>{prompt.answer}</Code>}
      {prompt.answer === "" && send && <Text size="sm">{t.typeHere}</Text>}
    </Notice>
  );
}
