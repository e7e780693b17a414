import { Text } from "@mantine/core";
import { Circle, CircleCheck, CircleDot, CircleX, ClipboardCheck, ListTodo } from "lucide-react";
import type { ReactNode } from "react";
import { fromServer } from "../words/explain";
import { words } from "../words/language";
import css from "./Lists.module.css";
import { Panel, useFold } from "./parts";
import type { CardOf } from "./shapes";

const t = words({
  todos: ["To-dos", "待办"],
  checks: ["Checks", "检查"],
  stated: ["Checks to pass", "需要通过的检查"],
  doneOf: [(n: number, all: number) => `${n}/${all} done`, (n: number, all: number) => `已完成 ${n}/${all}`],
  passedOf: [
    (n: number, all: number) => `${n}/${all} passed`,
    (n: number, all: number) => `已通过 ${n}/${all}`,
  ],
  pending: ["To do", "未开始"],
  in_progress: ["In progress", "进行中"],
  done: ["Done", "已完成"],
  unchecked: ["Not checked", "未检查"],
  passed: ["Passed", "通过"],
  failed: ["Failed", "未通过"],
});
const ICONS = {
  pending: Circle,
  in_progress: CircleDot,
  done: CircleCheck,
  unchecked: Circle,
  passed: CircleCheck,
  failed: CircleX,
};

export function Todos({ card: { items }, latest }: { card: CardOf<"todos">; latest: boolean }) {
  const done = items.filter((item) => item.status === "done").length;
  const fold = useFold(latest && done < items.length);
  return (
    <Panel icon={ListTodo} title={t.todos} detail={t.doneOf(done, items.length)} fold={fold}>
      <ul className={css.list}>
        <TodoItems items={items} />
      </ul>
    </Panel>
  );
}

export function Checks({ card: { checks } }: { card: CardOf<"checks"> }) {
  const passed = checks.filter((check) => check.passed).length;
  const ran = checks.some((check) => check.passed !== null);
  return (
    <Panel
      icon={ClipboardCheck}
      title={ran ? t.checks : t.stated}
      detail={ran ? t.passedOf(passed, checks.length) : checks.length}
      tone={ran && passed === checks.length ? "good" : undefined}
      fold={useFold(ran)}
    >
      <ul className={css.list}>
        <CheckItems checks={checks} />
      </ul>
    </Panel>
  );
}

export function TodoItems({ items }: Pick<CardOf<"todos">, "items">) {
  return [...items.entries()].map(([n, item]) => (
    <Item key={n} status={item.status}>
      {item.text}
    </Item>
  ));
}

export function CheckItems({ checks }: Pick<CardOf<"checks">, "checks">) {
  return [...checks.entries()].map(([n, check]) => (
    <Item key={n} status={check.passed === null ? "unchecked" : check.passed ? "passed" : "failed"}>
      <code>{check.text}</code>
      {check.found && (
        <Text size="xs" c="var(--bad)">
          {fromServer(check.found)}
        </Text>
      )}
    </Item>
  ));
}

function Item({ status, children }: { status: keyof typeof ICONS; children: ReactNode }) {
  const Icon = ICONS[status];
  return (
    <li data-status={status}>
      <Icon size={16} role="img" aria-label={t[status]} aria-hidden={false} />
      <div>{children}</div>
    </li>
  );
}
