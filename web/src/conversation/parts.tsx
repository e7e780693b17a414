import { Code, UnstyledButton } from "@mantine/core";
import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, useEffect, useId, useState } from "react";
import { fromServer } from "../words/explain";
import { duration } from "../words/figures";
import { words } from "../words/language";
import css from "./parts.module.css";

const t = words({ left: [(time: string) => `${time} left`, (time: string) => `剩余 ${time}`] });

type PanelProps = {
  icon: LucideIcon;
  title: string;
  /** After the title, in grey. */
  detail?: ReactNode;
  aside?: ReactNode;
  tone?: "asks" | "warn" | "bad" | "good";
  /** With these, its head folds it. */
  fold?: readonly [open: boolean, toggle: () => void];
  children?: ReactNode;
};

/** The frame of a card. */
export function Panel({ icon: Icon, title, detail, aside, tone, fold, children }: PanelProps) {
  const id = useId();
  const head = (
    <>
      <Icon size={16} className={css.icon} />
      <span id={id} className={css.title}>
        {title}
      </span>{" "}
      <span className={css.detail}>{detail}</span> <span className={css.aside}>{aside}</span>
    </>
  );
  return (
    // biome-ignore lint/a11y/useSemanticElements: it is no form's fieldset
    <div role="group" aria-labelledby={id} className={css.panel} data-tone={tone}>
      {fold ? (
        <UnstyledButton className={css.head} aria-expanded={fold[0]} onClick={fold[1]}>
          {head}
          <ChevronRight size={16} className={css.chevron} />
        </UnstyledButton>
      ) : (
        <div className={css.head}>{head}</div>
      )}
      {children && (!fold || fold[0]) && <div className={css.body}>{children}</div>}
    </div>
  );
}

/** Open as `usual` says, until the user has chosen. */
export function useFold(usual: boolean) {
  const [chosen, choose] = useState<boolean>();
  const open = chosen ?? usual;
  return [open, () => choose(!open)] as const;
}

/** A quiet line that unfolds. What it holds is not made until then. */
export function Fold({ icon, label, children }: { icon: ReactNode; label: ReactNode; children: ReactNode }) {
  const [open, toggle] = useFold(false);
  return (
    <div>
      <UnstyledButton className={css.quiet} aria-expanded={open} onClick={toggle}>
        {icon}
        {label}
        <ChevronRight size={14} className={css.chevron} />
      </UnstyledButton>
      {open && <div className={css.unfolded}>{children}</div>}
    </div>
  );
}

export function Quiet({ icon, children }: { icon: ReactNode; children: ReactNode }) {
  return (
    <div className={css.quiet}>
      {icon}
      <span>{children}</span>
    </div>
  );
}

/** Scrolls by itself where it is long. */
export function Sunken({ code, children }: { code?: boolean; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: so that the keyboard can scroll it
    <div className={code ? css.code : css.sunken} tabIndex={0}>
      {children}
    </div>
  );
}

/** A sentence of the server's, which puts names and commands in backticks. */
export function Sentence({ text }: { text: string }) {
  const pieces = [
    ...fromServer(text)
      .split(/`([^`]+)`/)
      .entries(),
  ];
  return pieces.map(([n, piece]) => (n % 2 ? <Code key={n}>{piece}</Code> : piece));
}

export function Buttons({ children }: { children: ReactNode }) {
  return <div className={css.buttons}>{children}</div>;
}

function useNow() {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now / 1000;
}

export function Elapsed({ since }: { since: number }) {
  return <span role="timer">{duration(useNow() - since)}</span>;
}

export function TimeLeft({ until }: { until: number }) {
  return <span role="timer">{t.left(duration(until - useNow()))}</span>;
}
