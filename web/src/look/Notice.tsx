import { Group } from "@mantine/core";
import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import css from "./Notice.module.css";

export type Tone = "good" | "warn" | "bad";

const ICONS = { good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };
export const reveal = (element: HTMLElement | null) => void element?.scrollIntoView({ block: "nearest" });

type Props = {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  /** For beside the input, where there may be several. */
  slim?: boolean;
  actions?: ReactNode;
  corner?: ReactNode;
  children?: ReactNode;
};

export function Notice({ tone, icon, title, slim, actions, corner, children }: Props) {
  const Icon = icon ?? (tone ? ICONS[tone] : Info);
  return (
    <div
      className={css.notice}
      data-tone={tone}
      data-slim={slim}
      {...(tone === "bad" ? { role: "alert", ref: reveal } : { role: "status" })}
    >
      <Icon size={16} />
      <Group flex={1} miw={0} gap="xs" align="flex-start">
        <div className={css.said}>
          {title && <div className={css.title}>{title}</div>}
          {children}
        </div>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {corner}
    </div>
  );
}
