import type { Schemas } from "../api/client";

/** `around` is the event that it was opened at. */
export type CardPage = Schemas["CardPage"] & { around?: number };
export type Present = CardPage["now"];
export type AnyCard = CardPage["cards"][number];
export type CardOf<Kind> = Extract<AnyCard, { kind: Kind }>;
export type Row = CardOf<"steps">["rows"][number];
export type StepRow = Extract<Row, { kind: "step" }>;
