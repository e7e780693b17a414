import type { Schemas } from "../api/client";

export type Draft = Schemas["SkillDraft"];

export type Answering = {
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
  /** What the draft came to a moment ago, and the draft as it was then. */
  foreseen?: Schemas["Foreseen"] & { of: Draft };
};

export const changedAt = <T>(items: readonly T[], at: number, changes: Partial<T>) =>
  items.map((each, n) => (n === at ? { ...each, ...changes } : each));

export const without = <T>(items: readonly T[], at: number) => items.filter((_, n) => n !== at);
