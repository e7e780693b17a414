import { Children, type ReactNode } from "react";
import css from "./Facts.module.css";

export function Facts({ persons, children }: { persons?: boolean; children: ReactNode }) {
  return (
    <dl className={css.facts} data-persons={persons || undefined}>
      {children}
    </dl>
  );
}

export function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    Children.toArray(children).some(Boolean) && (
      <>
        <dt>{name}</dt>
        <dd>{children}</dd>
      </>
    )
  );
}

/** A character that turns text round or has no width could make a command read as another. */
export const visibly = (text: string) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (each) => `\\u{${each.codePointAt(0)?.toString(16)}}`);
