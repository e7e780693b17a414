import type { Schemas } from "../api/client";

/** The server sends every field, also those that a request may leave out. */
export type Whole<T> = T extends object ? { [K in keyof T]-?: Whole<T[K]> } : T;
export type Draft = Whole<Schemas["SkillDraft"]>;
export type Need = Draft["needs"][number];
export type Foreseen = Whole<Schemas["Foreseen"]>;

export type Answering = {
  id: string;
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
  /** What the draft came to a moment ago, and the draft as it was then. */
  foreseen?: Foreseen & { of: Draft };
};

export const changedAt = <T>(items: readonly T[], at: number, changes: Partial<T>) =>
  items.map((each, n) => (n === at ? { ...each, ...changes } : each));

/** With that text as a parameter, unless it is a value already. */
export function withValue({ values }: Draft, text: string): Draft["values"] {
  if (values.some((each) => each.text === text)) return values;
  let n = 1;
  while (values.some(({ name }) => name === `value_${n}`)) n++;
  const plain = { default: null, allowed: [], meaning: "", names_a_file: false };
  return [...values, { text, name: `value_${n}`, varies: true, kind: "text", ...plain }];
}

export const without = <T>(items: readonly T[], at: number) => items.filter((_, n) => n !== at);
