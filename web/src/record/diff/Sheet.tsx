// biome-ignore-all lint/suspicious/noArrayIndexKey: a diff is never reordered
import type { Schemas } from "../../api/client";
import { count } from "../../words/figures";
import { words } from "../../words/language";
import css from "./Sheet.module.css";

const counted = (n: number, noun: string) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const t = words({
  added: ["sheet added", "新增的工作表"],
  removed: ["sheet removed", "删除的工作表"],
  renamed: [(name: string) => `renamed from ${name}`, (name: string) => `原名“${name}”`],
  cells: [(n: number) => `${counted(n, "cell")} changed`, (n: number) => `${count(n)} 个单元格有改动`],
  rowsAdded: [(n: number) => `${counted(n, "row")} added`, (n: number) => `新增 ${count(n)} 行`],
  rowsRemoved: [(n: number) => `${counted(n, "row")} removed`, (n: number) => `删除 ${count(n)} 行`],
  row: ["Row", "行"],
  empty: ["(empty)", "（空）"],
  noFormula: ["(no formula)", "（无公式）"],
});

type Versions = { before: unknown; after: unknown };

const markOf = ({ before, after }: Versions) => (!before ? "added" : !after ? "removed" : undefined);
const labelOf = ({ before, after }: Versions) =>
  !before ? `+ ${after}` : !after ? `− ${before}` : `${after}`;

export function Sheet({ sheet }: { sheet: Schemas["SheetDiff"] }) {
  const { before, after, columns, rows } = sheet;
  const facts = [
    !before ? t.added : !after ? t.removed : before !== after && t.renamed(before),
    sheet.cells_changed && t.cells(sheet.cells_changed),
    sheet.rows_added && t.rowsAdded(sheet.rows_added),
    sheet.rows_removed && t.rowsRemoved(sheet.rows_removed),
  ];
  return (
    <div className={css.sheet}>
      <div className={css.name}>
        <b>{after ?? before}</b> · {facts.filter(Boolean).join(" · ")}
      </div>
      {rows.length > 0 && (
        <table className={css.grid} aria-label={after ?? before ?? ""}>
          <thead>
            <tr>
              <th scope="col">{t.row}</th>
              {columns.map((column, n) => (
                <th key={n} scope="col" data-mark={markOf(sheet) ? undefined : markOf(column)}>
                  {markOf(sheet) ? (column.after ?? column.before) : labelOf(column)}{" "}
                  {!markOf(sheet) && <b>{column.heading}</b>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, r) => (
              <tr key={r} data-mark={markOf(row)}>
                <th scope="row" data-mark={markOf(row)}>
                  {labelOf(row)}
                </th>
                {row.cells.map((cell, c) => (
                  <Cell key={c} cell={cell} whole={markOf(row) ?? markOf(columns[c] ?? row)} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}

/** `whole` is set where its whole row or column came or went. */
function Cell({ cell: { before, after, changed }, whole }: { cell: Schemas["CellDiff"]; whole?: string }) {
  if (!changed || whole) {
    const content = after ?? before;
    return (
      <td data-mark={whole}>
        {content?.value}
        {changed && content?.formula && <div className={css.formula}>{content.formula}</div>}
      </td>
    );
  }
  return (
    <td data-mark="changed">
      <Turned from={before?.value ?? t.empty} to={after?.value ?? t.empty} />
      {(before?.formula || after?.formula) && (
        <div className={css.formula}>
          <Turned from={before?.formula ?? t.noFormula} to={after?.formula ?? t.noFormula} />
        </div>
      )}
    </td>
  );
}

function Turned({ from, to }: { from: string; to: string }) {
  if (from === to) return to;
  return (
    <>
      <del>{from}</del> → <ins>{to}</ins>
    </>
  );
}
