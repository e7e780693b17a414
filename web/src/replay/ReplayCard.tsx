import { Anchor, Button, Progress, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Repeat, Wrench } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "../api/client";
import { useAct, useFeed } from "../conversation/acting";
import { Buttons, Panel, Quiet, Sunken } from "../conversation/parts";
import type { CardOf } from "../conversation/shapes";
import { TextDiff } from "../record/TextDiff";
import { count } from "../words/figures";
import { words } from "../words/language";
import { Item, Items, tally } from "./Items";

const t = words({
  replay: ["Replay", "回放"],
  of: [(skill: string) => `Replay of /${skill}`, (skill: string) => `回放 /${skill}`],
  progress: ["Items handled", "已处理的条目"],
  soFar: [
    (n: number, all: number) => `${count(n)} of ${count(all)} items handled`,
    (n: number, all: number) => `已处理 ${count(n)} 项，共 ${count(all)} 项`,
  ],
  all: [(n: number) => `Show all ${count(n)} items`, (n: number) => `显示全部 ${count(n)} 项`],
  look: ["Look at what it left. It is never repeated by itself.", "请查看它留下的结果。它不会自动重做。"],
  done: ["It was done", "已经完成"],
  notDone: ["It was not done", "没有完成"],
  repair: ["Proposed repair", "建议的修复"],
  about: [
    "A control had changed, and the agent finished the item. With this change, later runs do the same with no model.",
    "有控件发生了变化，智能体完成了这一项。接受此修改后，以后的回放无需模型即可照做。",
  ],
  accept: ["Change the skill", "修改技能"],
  reject: ["Leave it", "保持不变"],
  accepted: ["The skill is changed.", "技能已修改。"],
  rejected: ["The skill stays as it is.", "技能保持不变。"],
});

type Replay = Schemas["ReplayView"];

const handled = ({ total, counts }: Replay) => total - (counts.pending ?? 0) - (counts.running ?? 0);

/** For below the cards, since the steps of a table soon push its own card out of sight. */
export function ReplayProgress({ card: { replay } }: { card: CardOf<"replay"> }) {
  if (!replay || replay.ended || replay.total < 2) return null;
  return (
    <div>
      <Text size="xs" c="dimmed" mb={4}>
        {t.soFar(handled(replay), replay.total)}
      </Text>
      <Progress size="sm" aria-label={t.progress} value={(100 * handled(replay)) / replay.total} />
    </div>
  );
}

export function ReplayCard({ card: { skill, replay } }: { card: CardOf<"replay"> }) {
  if (!replay) return <Quiet icon={<Repeat size={16} />}>{t.of(skill)}</Quiet>;
  const { total, counts, ended } = replay;
  const tone = counts.unsettled || counts.failed ? "warn" : ended && counts.done ? "good" : undefined;
  return (
    <Panel
      icon={Repeat}
      title={t.replay}
      detail={`/${skill}`}
      aside={`${handled(replay)}/${total}`}
      tone={tone}
    >
      {total > 1 && (
        <Text size="xs" c="dimmed">
          {tally(counts)}
        </Text>
      )}
      <Rows replay={replay} />
      {replay.repair && <Repair replay={replay} diff={replay.repair} />}
    </Panel>
  );
}

function Rows({ replay }: { replay: Replay }) {
  const [{ id }, { act, busy }, [whole, setWhole]] = [useFeed(), useAct(), useState(false)];
  const { n } = replay;
  const all = useQuery({
    queryKey: ["replay", id, n, replay.counts],
    queryFn: async () => (await api.GET("/api/tasks/{id}/replays/{n}", { params: { path: { id, n } } })).data,
    enabled: whole,
    placeholderData: keepPreviousData,
  });
  const settle = (item: number, done: boolean) =>
    act(() =>
      api.POST("/api/tasks/{id}/replays/{n}/items/{item}", {
        params: { path: { id, n, item } },
        body: { done },
      }),
    );
  const { items } = all.data ?? replay;
  return (
    <>
      <Items>
        {items.map((item) => (
          <Item key={item.n} item={item} state={item.state}>
            {item.state === "unsettled" && (
              <>
                <Text size="xs">{t.look}</Text>
                <Buttons>
                  <Button size="xs" variant="default" disabled={busy} onClick={() => settle(item.n, true)}>
                    {t.done}
                  </Button>
                  <Button size="xs" variant="default" disabled={busy} onClick={() => settle(item.n, false)}>
                    {t.notDone}
                  </Button>
                </Buttons>
              </>
            )}
          </Item>
        ))}
      </Items>
      {items.length < replay.total && replay.ended && (
        <Anchor component="button" size="sm" w="fit-content" onClick={() => setWhole(true)}>
          {t.all(replay.total)}
        </Anchor>
      )}
    </>
  );
}

function Repair({ replay: { n, accepted }, diff }: { replay: Replay; diff: string }) {
  const { act, busy } = useAct();
  const answer = (accept: boolean) =>
    act(({ path }) =>
      api.POST("/api/tasks/{id}/replays/{n}/repair", { params: { path: { ...path, n } }, body: { accept } }),
    );
  if (accepted !== null)
    return <Quiet icon={<Wrench size={16} />}>{accepted ? t.accepted : t.rejected}</Quiet>;
  return (
    <>
      <Text size="sm" fw={600}>
        {t.repair}
      </Text>
      <Text size="sm">{t.about}</Text>
      <Sunken>
        <TextDiff diff={diff} />
      </Sunken>
      <Buttons>
        <Button size="xs" loading={busy} onClick={() => answer(true)}>
          {t.accept}
        </Button>
        <Button size="xs" variant="default" disabled={busy} onClick={() => answer(false)}>
          {t.reject}
        </Button>
      </Buttons>
    </>
  );
}
