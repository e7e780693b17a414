import type { Schemas } from "../api/client";

/** The server sends every field, also those that a request may leave out. */
export type Whole<T> = T extends object ? { [K in keyof T]-?: Whole<T[K]> } : T;
export type Draft = Whole<Schemas["SkillDraft-Output"]>;
export type Need = Draft["needs"][number];
export type Foreseen = Whole<Schemas["Foreseen"]>;

export type Answering = {
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
  /** What the draft came to a moment ago, and the draft as it was then. */
  foreseen?: Foreseen & { of: Draft };
};

export const changedAt = <T>(items: readonly T[], at: number, changes: Partial<T>) =>
  items.map((each, n) => (n === at ? { ...each, ...changes } : each));

export const without = <T>(items: readonly T[], at: number) => items.filter((_, n) => n !== at);
