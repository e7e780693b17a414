import type { Schemas } from "../api/client";

export type CardPage = Schemas["CardPage"];
export type Present = CardPage["now"];
export type AnyCard = CardPage["cards"][number];
export type CardOf<Kind> = Extract<AnyCard, { kind: Kind }>;
export type Row = CardOf<"steps">["rows"][number];
export type StepRow = Extract<Row, { kind: "step" }>;
