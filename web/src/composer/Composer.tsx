import { Box, Tooltip } from "@mantine/core";
import { Folder, Monitor } from "lucide-react";
import { useEffect, useRef } from "react";
import { $api, api, type Schemas } from "../api/client";
import { refresh } from "../api/queries";
import { Notice } from "../look/Notice";
import { mayInterject } from "../look/preferences";
import { useIsPhone } from "../look/screen";
import { useTask } from "../task/useTask";
import { baseName } from "../words/figures";
import { words } from "../words/language";
import css from "./Composer.module.css";
import { draftOf } from "./draft";
import { Gauge, useGauge, WindowNotice } from "./Gauge";
import { Input } from "./Input";
import { useModels } from "./Pickers";
import type { Message } from "./useSending";

const t = words({
  next: ["Reply, or give the next job", "继续对话，或交代下一件事"],
  interject: ["Add something while it works", "工作进行中，可随时插话"],
  stops: ["Working. Enter stops it", "工作进行中，按 Enter 停止"],
  denies: [
    "Sending a message denies the request above, and tells Deskhand what to do instead.",
    "发送消息即拒绝上面的请求，并告诉 Deskhand 该怎么做。",
  ],
});
const waiting: Record<string, string | undefined> = words({
  approval: ["Or write here to deny it and say why", "也可在此输入，拒绝请求并说明原因"],
  question: ["Or answer in your own words", "也可以直接在这里回答"],
  takeover: ["Or write here to hand back with a note", "也可在此留言并交还"],
  plan: ["Or say what to change in the plan", "也可以说说计划要怎么改"],
});

/** The input at the foot of a task. */
export function TaskComposer({ id }: { id: string }) {
  const { data: task } = useTask(id);
  return (
    <Box w="100%" maw="var(--column)" mih={132} mx="auto" px="md" pb={6} flex="none">
      {task && <Speaking task={task} />}
    </Box>
  );
}

function Speaking({ task }: { task: Schemas["Status"] }) {
  const params = { path: { id: task.id } };
  const store = draftOf(task.id);
  const draft = store.use();
  const chosen = task.in_turn ? {} : draft.chosen;
  const { access, model } = useTask(task.id, chosen.expert).data ?? task;
  const setup = {
    mode: task.mode,
    expert: task.expert,
    screen_only: task.screen_only,
    to_phone: task.to_phone,
    access,
    model,
    ...chosen,
  };
  const newModel = setup.model === task.model ? undefined : setup.model;
  const { reading, current } = useGauge(task, newModel);
  const vision = useModels().data?.models.find(({ id }) => id === newModel)?.vision ?? task.vision;
  const running = task.state === "running" || task.state === "pending";
  const whileRunning = mayInterject.use() ? t.interject : t.stops;
  const onSuccess = () => void refresh("/api/tasks/{id}/status");
  const stop = $api.useMutation("post", "/api/tasks/{id}/stop", { onSuccess });
  const send = (message: Message) =>
    api.POST("/api/tasks/{id}/messages", { params, body: { ...message, ...chosen } });

  const input = useRef<HTMLTextAreaElement>(null);
  const phone = useIsPhone();
  useEffect(() => {
    // Not from someone who is moving through the list of tasks, nor to raise a keyboard over the reply.
    if (!phone && document.activeElement === document.body) input.current?.focus();
  }, [phone]);

  return (
    <Input
      {...{ input, store, setup, vision, running, send }}
      workspace={task.workspace}
      locked={task.in_turn}
      placeholder={running ? whileRunning : (waiting[task.waiting ?? ""] ?? t.next)}
      onSent={onSuccess}
      onStop={running || task.in_turn ? () => stop.mutate({ params }) : undefined}
      place={
        <Tooltip
          label={task.workspace}
          multiline
          maw={360}
          events={{ hover: true, focus: true, touch: true }}
        >
          <span className={css.place}>
            {task.computer ? <Monitor size={15} /> : <Folder size={15} />}
            <span className={css.cut}>
              {[task.computer, baseName(task.workspace)].filter(Boolean).join(" · ")}
            </span>
          </span>
        </Tooltip>
      }
      gauge={reading && <Gauge id={task.id} reading={reading} busy={running || task.in_turn} />}
      notices={
        <>
          {task.waiting === "approval" && (draft.text || draft.attachments.length > 0) && (
            <Notice slim tone="warn">
              {t.denies}
            </Notice>
          )}
          {newModel && reading && current && <WindowNotice reading={reading} />}
        </>
      }
    />
  );
}
