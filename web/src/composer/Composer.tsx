import { Box, Textarea } from "@mantine/core";
import { useState } from "react";
import { useLocation } from "wouter";
import { api } from "../api/client";
import { complain } from "../api/queries";
import { words } from "../words/language";

const t = words({ message: ["Message", "消息"] });

function Composer({ send }: { send: (text: string) => Promise<unknown> }) {
  const [text, setText] = useState("");
  return (
    <Box p="md" w="100%" maw="var(--column)" mx="auto">
      <Textarea
        aria-label={t.message}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          if (text.trim()) send(text).then(() => setText(""), complain);
        }}
      />
    </Box>
  );
}

export function NewTaskComposer() {
  const [, navigate] = useLocation();
  const send = async (prompt: string) =>
    navigate(`/tasks/${(await api.POST("/api/tasks", { body: { prompt } })).data?.id}`);
  return <Composer send={send} />;
}

/** The input at the foot of a task. */
export function TaskComposer({ id }: { id: string }) {
  const params = { path: { id } };
  return <Composer send={(text) => api.POST("/api/tasks/{id}/messages", { params, body: { text } })} />;
}
