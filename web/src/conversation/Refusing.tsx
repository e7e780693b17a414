import { Button, Text, TextInput } from "@mantine/core";
import { type KeyboardEvent, useState } from "react";
import { api } from "../api/client";
import { common } from "../words/common";
import { words } from "../words/language";
import { useAct } from "./acting";
import { Buttons } from "./parts";

const t = words({ said: [(text: string) => `You said: ${text}`, (text: string) => `你的回复：${text}`] });

/** The Enter that ends an input method's composition is not one. */
export const isEnter = (event: KeyboardEvent) =>
  event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && event.keyCode !== 229;

type Props = { request: number; label: string; verb: string; onCancel: () => void };

/** Saying no, with a reason if the user has one. */
export function Refusing({ request, label, verb, onCancel }: Props) {
  const [reason, setReason] = useState("");
  const { act, busy } = useAct();
  const deny = () => act((params) => api.POST("/api/tasks/{id}/deny", { params, body: { request, reason } }));
  return (
    <>
      <TextInput
        autoFocus
        label={label}
        value={reason}
        onChange={(event) => setReason(event.target.value)}
        onKeyDown={(event) => {
          if (isEnter(event) && !busy) deny();
          if (event.key === "Escape" && !event.nativeEvent.isComposing) onCancel();
        }}
      />
      <Buttons>
        <Button loading={busy} onClick={deny}>
          {verb}
        </Button>
        <Button variant="default" onClick={onCancel}>
          {common.cancel}
        </Button>
      </Buttons>
    </>
  );
}

export function Said({ text }: { text?: string }) {
  return (
    text && (
      <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
        {t.said(text)}
      </Text>
    )
  );
}
