import { Textarea, type TextareaProps } from "@mantine/core";
import { words } from "../../words/language";
import { lines } from "./queries";

const t = words({
  reads: ["Paths it may read", "可读取的路径"],
  writes: ["Paths it may change, beyond undo", "可改动的路径（无法撤销）"],
  hosts: ["Hosts it may reach", "可访问的主机"],
  each: ["One a line", "每行一个"],
});
const KINDS = ["reads", "writes", "hosts"] as const;

export type BoundsText = Record<(typeof KINDS)[number], string>;

export const boundsOf = ({ reads, writes, hosts }: BoundsText) => ({
  reads: lines(reads),
  writes: lines(writes),
  hosts: lines(hosts),
});

export function BoundsFields(props: { value: BoundsText; set: (change: Partial<BoundsText>) => void }) {
  return KINDS.map((kind) => (
    <Lines
      key={kind}
      label={t[kind]}
      placeholder={t.each}
      value={props.value[kind]}
      onChange={({ target }) => props.set({ [kind]: target.value })}
    />
  ));
}

export function Lines(props: TextareaProps) {
  return (
    <Textarea autosize maxRows={8} spellCheck={false} autoCapitalize="off" autoComplete="off" {...props} />
  );
}
