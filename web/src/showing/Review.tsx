import { Button, Group, Skeleton, Stack, Text, TextInput, Title } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { $api, api, type Schemas } from "../api/client";
import { refresh } from "../api/queries";
import { Notice } from "../look/Notice";
import { Failed, IN_PLACE, Loaded } from "../settings/parts";
import css from "../shell/Page.module.css";
import { common } from "../words/common";
import { fromServer } from "../words/explain";
import { words } from "../words/language";
import type { Draft, Foreseen } from "./answering";
import { Constraints } from "./Constraints";
import { Needs } from "./Needs";
import { DraftSteps } from "./Steps";
import { Surprises, WhenItFails } from "./Surprises";
import { Values } from "./Values";

const t = words({
  title: ["Review the skill", "审阅技能"],
  about: [
    "What was done once is one path, and not yet a rule. Check these four answers before you save it.",
    "做过一遍只是一条路径，还不是规则。保存之前，请核对下面四个问题的答案。",
  ],
  name: ["Name", "名称"],
  description: ["What it does", "它做什么"],
  save: ["Save the skill", "保存技能"],
  replace: ["Replace the skill of this name", "替换同名技能"],
  anew: ["Start the review over", "重新审阅"],
  saved: [(name: string) => `The skill ${name} is saved`, (name) => `技能 ${name} 已保存`],
  next: [
    (name: string) => `It has not been replayed yet. Try it from your skills, or write /${name} in a task.`,
    (name) => `它还没有重放过。可以在技能列表里试运行，或在任务中输入 /${name}。`,
  ],
  kept: [
    (place: string) => `The one that it replaces is kept in ${place}`,
    (place) => `被替换的技能保留在 ${place}`,
  ],
  skills: ["Go to your skills", "查看我的技能"],
});

// A look at the task's record, or at the settings, must not cost the answers.
const unsaved = new Map<string, Draft>();

export default function Review({ task }: { task: Schemas["Status"] }) {
  const { id } = task;
  const ended = !task.in_turn && task.state !== "pending";
  const options = { enabled: ended, gcTime: 0, staleTime: Number.POSITIVE_INFINITY };
  const first = $api.useQuery("get", "/api/tasks/{id}/skill", { params: { path: { id } } }, options);
  return (
    <div className={css.page}>
      <Stack maw="46rem" mx="auto" gap="xl">
        {ended ? (
          <Loaded query={first}>{(draft) => <Form id={id} first={draft as Draft} />}</Loaded>
        ) : (
          <Skeleton h={120} radius="lg" role="status" aria-label={common.loading} />
        )}
      </Stack>
    </div>
  );
}

function Form({ id, first }: { id: string; first: Draft }) {
  const params = { path: { id } };
  const [own, setOwn] = useState(unsaved.get(id));
  const draft = own ?? first;
  function set(next?: Draft) {
    next ? unsaved.set(id, next) : unsaved.delete(id);
    setOwn(next);
  }
  const [settled] = useDebouncedValue(draft, 250);
  const preview = useQuery({
    queryKey: ["foreseen", id, settled],
    queryFn: async () => {
      const { data } = await api.POST("/api/tasks/{id}/skill/preview", { params, body: { draft: settled } });
      return { ...(data as Foreseen), of: settled };
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const save = $api.useMutation("post", "/api/tasks/{id}/skill", {
    ...IN_PLACE,
    onSuccess() {
      unsaved.delete(id);
      return refresh("/api/skills");
    },
  });
  if (save.data) return <Saved {...save.data} />;

  const foreseen = preview.data;
  const change = (changes: Partial<Draft>) => set({ ...draft, ...changes });
  const answering = { draft, change, foreseen };
  const replace = Boolean(foreseen?.taken && foreseen.of.name === draft.name);
  return (
    <>
      <Stack gap="sm">
        <Title order={2} size="h3">
          {t.title}
        </Title>
        <Text c="dimmed" size="sm">
          {t.about}
        </Text>
        <Group align="flex-start" gap="sm">
          <TextInput
            flex="1 1 12rem"
            label={t.name}
            leftSection="/"
            value={draft.name}
            onChange={({ target }) => change({ name: target.value })}
          />
          <TextInput
            flex="2 1 18rem"
            label={t.description}
            value={draft.description}
            onChange={({ target }) => change({ description: target.value })}
          />
        </Group>
        {draft.notes.map((note) => (
          <Notice key={note} tone="warn">
            {fromServer(note)}
          </Notice>
        ))}
      </Stack>
      <Values {...answering} />
      <Constraints id={id} {...answering} />
      <Needs {...answering} />
      <Surprises {...answering} />
      <DraftSteps {...answering} />
      <WhenItFails {...answering} />
      <Stack gap="sm">
        {foreseen?.problem && !save.error && <Notice tone="warn">{fromServer(foreseen.problem)}</Notice>}
        <Failed error={save.error ?? preview.error} />
        <Group gap="xs">
          <Button loading={save.isPending} onClick={() => save.mutate({ params, body: { draft, replace } })}>
            {replace ? t.replace : t.save}
          </Button>
          {own && (
            <Button variant="default" onClick={() => set()}>
              {t.anew}
            </Button>
          )}
        </Group>
      </Stack>
    </>
  );
}

function Saved({ name, folder, kept }: Schemas["SavedSkill"]) {
  return (
    <Stack gap="sm" style={{ overflowWrap: "anywhere" }}>
      <Notice tone="good" title={t.saved(name)}>
        {t.next(name)}
      </Notice>
      <Text size="sm" c="dimmed">
        {folder}
      </Text>
      {kept && <Text size="sm">{t.kept(kept)}</Text>}
      <Button component={Link} href="/settings/skills" w="fit-content">
        {t.skills}
      </Button>
    </Stack>
  );
}
