import { useWindowEvent } from "@mantine/hooks";
import { type RefObject, useEffect } from "react";
import { useLocation } from "wouter";
import { $api, api } from "../api/client";
import { draftOf } from "../composer/draft";
import { Input } from "../composer/Input";
import { useModels } from "../composer/Pickers";
import type { Message } from "../composer/useSending";
import { ComputerPicker } from "../computers/ComputerPicker";
import { computerOf, on } from "../computers/places";
import { ASSISTANT, useExpert } from "../experts/experts";
import { Notice } from "../look/Notice";
import { remembered } from "../look/remembered";
import { useBounds } from "../policy/useBounds";
import { words } from "../words/language";
import { takeSelection } from "./selection";
import { WorkspacePicker } from "./WorkspacePicker";

const t = words({
  work: ["Describe the job. @ for files, / for skills", "描述要做的事，@ 引用文件，/ 使用技能"],
  leftOut: [
    (count: number, names: string) =>
      `${count} not attached: ${names}. A message takes at most 50 files, which have to be there and readable.`,
    (count: number, names: string) =>
      `有 ${count} 项未能添加：${names}。一条消息最多附带 50 个文件，且文件须存在并可读取。`,
  ],
  chat: ["Ask anything", "想聊点什么？"],
});
const lastWorkspace = remembered<string | null>("workspace", null);

export const newDraft = draftOf("home");

export function NewTask({ input }: { input: RefObject<HTMLTextAreaElement | null> }) {
  const [, navigate] = useLocation();
  const { chosen, leftOut = [], ...draft } = newDraft.use();
  const last = lastWorkspace.use();
  const { allowsComputer, otherComputer } = useBounds();
  const wanted = draft.workspace ?? last ?? undefined;
  const workspace = allowsComputer(computerOf(wanted))
    ? wanted
    : otherComputer
      ? on(otherComputer, "")
      : undefined;
  const { data: settings } = $api.useQuery("get", "/api/settings");
  const { data: models } = useModels();
  const expert = useExpert(chosen.expert ?? ASSISTANT);
  const setup = {
    expert: ASSISTANT,
    mode: settings?.mode ?? "agent",
    access: expert?.access ?? settings?.access ?? "workspace",
    model: expert?.model ?? models?.default ?? "",
    screen_only: settings?.screen_only ?? false,
    to_phone: "text" as const,
    ...chosen,
  };

  async function send({ text, checks }: Message) {
    const mode = (settings ?? (await api.GET("/api/settings")).data)?.mode;
    return api.POST("/api/tasks", { body: { prompt: text, workspace, checks, mode, ...chosen } });
  }

  function choose(folder: string | null) {
    newDraft.set({ workspace: undefined });
    lastWorkspace.set(folder);
  }
  function onSent({ data }: Awaited<ReturnType<typeof send>>) {
    newDraft.set({ workspace: undefined, leftOut: undefined });
    navigate(`/tasks/${data?.id}`);
  }

  useEffect(() => void takeSelection(newDraft), []);
  useEffect(() => {
    const end = newDraft.get().text.length;
    input.current?.focus();
    input.current?.setSelectionRange(end, end);
  }, [input]);
  // The router's own event: "new task" was chosen while Home already shows.
  useWindowEvent("pushState", () => location.pathname === "/" && input.current?.focus());

  return (
    <Input
      roomy
      {...{ input, workspace, setup, send, onSent }}
      store={newDraft}
      vision={models?.models.find(({ id }) => id === setup.model)?.vision ?? true}
      placeholder={setup.mode === "chat" ? t.chat : t.work}
      place={
        <>
          <ComputerPicker
            chosen={computerOf(workspace)}
            onChoose={(name) => choose(name ? on(name, "") : null)}
          />
          <WorkspacePicker workspace={workspace} onChoose={choose} />
        </>
      }
      notices={
        leftOut.length > 0 && (
          <Notice slim tone="warn">
            {t.leftOut(leftOut.length, leftOut.slice(0, 3).join(", ") + (leftOut.length > 3 ? "…" : ""))}
          </Notice>
        )
      }
    />
  );
}
