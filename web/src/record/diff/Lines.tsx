// biome-ignore-all lint/suspicious/noArrayIndexKey: a diff is never reordered
import { VisuallyHidden } from "@mantine/core";
import { type CSSProperties, Fragment, useMemo } from "react";
import { fromServer } from "../../words/explain";
import { words } from "../../words/language";
import css from "./Lines.module.css";
import { type Line, markWords, type Piece } from "./marking";

const t = words({
  added: ["Added:", "新增："],
  removed: ["Removed:", "删除："],
  slide: [(n: number) => `Slide ${n}`, (n: number) => `第 ${n} 张幻灯片`],
  page: [(n: number) => `Page ${n}`, (n: number) => `第 ${n} 页`],
});
const notes: Record<string, string | undefined> = words({
  table: ["table", "表格"],
  header: ["header", "页眉"],
  footer: ["footer", "页脚"],
  footnote: ["footnote", "脚注"],
  endnote: ["endnote", "尾注"],
  comment: ["comment", "批注"],
  deleted: ["tracked deletion", "修订中删除"],
  "moved away": ["tracked move", "修订中移走"],
  hidden: ["hidden", "隐藏"],
});
const SIGNS = { same: "", removed: "−", added: "+" };

type Unit = "line" | "paragraph" | "slide" | "page";

const numberOf = (line?: Line) => line?.after ?? line?.before;

export function Lines({ hunks, unit = "line" }: { hunks: Line[][]; unit?: Unit }) {
  const marked = useMemo(() => hunks.map(markWords), [hunks]);
  const heading = unit === "slide" || unit === "page" ? t[unit] : null;
  const digits = String(Math.max(...hunks.flat().map((line) => numberOf(line) ?? 0))).length;
  return (
    <div
      className={css.lines}
      data-code={unit === "line" || undefined}
      style={{ "--digits": digits } as CSSProperties}
    >
      {hunks.map((lines, h) => (
        <div key={h} className={css.hunk}>
          {lines.map((line, n) => (
            <Fragment key={n}>
              {heading && numberOf(line) !== numberOf(lines[n - 1]) && (
                <div className={css.heading}>{heading(numberOf(line) ?? 0)}</div>
              )}
              <Row line={line} pieces={marked[h]?.get(line)} numbered={!heading} />
            </Fragment>
          ))}
        </div>
      ))}
    </div>
  );
}

function Row({ line, pieces, numbered }: { line: Line; pieces?: Piece[]; numbered: boolean }) {
  const Changed = line.mark === "added" ? "ins" : "del";
  return (
    <div className={css.line} data-mark={line.mark}>
      {numbered && <span className={css.number}>{numberOf(line)}</span>}
      <span className={css.sign} aria-hidden>
        {SIGNS[line.mark]}
      </span>
      <span className={css.text}>
        {line.mark !== "same" && (
          <VisuallyHidden style={{ userSelect: "none" }}>{t[line.mark]}</VisuallyHidden>
        )}
        {pieces?.map(({ text, changed }, n) => (changed ? <Changed key={n}>{text}</Changed> : text)) ??
          (line.text || " ")}
      </span>
      {line.note && <span className={css.note}>{notes[line.note] ?? fromServer(line.note)}</span>}
    </div>
  );
}
