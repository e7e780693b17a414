import { Stack, Text } from "@mantine/core";
import type { Schemas } from "../api/client";
import { Fold } from "../conversation/parts";
import { toolName } from "../words/common";
import { fromServer } from "../words/explain";
import { count } from "../words/figures";
import { words } from "../words/language";
import { Item, Items, type State, tally } from "./Items";

const t = words({
  title: ["Dry run: nothing was changed", "试运行：未做任何更改"],
  steps: [
    (n: number, asking: number) =>
      `${n} ${n === 1 ? "step" : "steps"}${asking ? `, ${asking} would ask` : ""}`,
    (n: number, asking: number) => `${n} 个步骤${asking ? `，其中 ${asking} 个会询问` : ""}`,
  ],
});
const verdicts = words({
  ask: ["Would ask", "会询问"],
  confirm: ["Would need a confirmation", "需要确认"],
  deny: ["Would be refused", "会被拒绝"],
  later: ["Judged when it runs", "执行时才能判定"],
});

type Foreseen = Schemas["ForeseenItem"];
const stateOf = ({ fate }: Foreseen): State => (fate === "failed" ? "doomed" : fate);

export function DryRun({ items }: { items: Foreseen[] }) {
  const counts: Partial<Record<State, number>> = {};
  for (const state of items.map(stateOf)) counts[state] = (counts[state] ?? 0) + 1;
  return (
    <Stack component="section" aria-label={t.title} gap="xs">
      <div>
        <Text size="sm" fw={600}>
          {t.title}
        </Text>
        <Text size="xs" c="dimmed">
          {tally(counts)}
        </Text>
      </div>
      <Items>
        {items.map((item) => (
          <Item key={item.n} item={item} state={stateOf(item)}>
            {item.steps.length > 0 && <Steps steps={item.steps} />}
          </Item>
        ))}
      </Items>
    </Stack>
  );
}

function Steps({ steps }: Pick<Foreseen, "steps">) {
  const asking = steps.filter(({ verdict }) => verdict === "ask" || verdict === "confirm").length;
  return (
    <Fold icon={null} label={t.steps(steps.length, asking)}>
      {[...steps.entries()].map(([n, { tool, subject, verdict, reason }]) => (
        <div key={n}>
          {count(n + 1)}. {toolName(tool)} · {subject}
          {verdict !== "allow" && (
            <Text size="xs" c="var(--warn)">
              {[verdicts[verdict ?? "later"], fromServer(reason)].filter(Boolean).join(" · ")}
            </Text>
          )}
        </div>
      ))}
    </Fold>
  );
}
