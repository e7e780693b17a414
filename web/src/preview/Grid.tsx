import { type KeyboardEvent, type MouseEvent, memo, useId, useMemo, useState } from "react";
import type { Schemas } from "../api/client";
import { words } from "../words/language";
import css from "./Table.module.css";

const t = words({
  cells: ["Cells", "单元格"],
  selected: ["Selected cell", "所选单元格"],
  row: ["Row", "行"],
  hidden: ["Hidden in the file", "在文件中已隐藏"],
  uncalculated: ["not calculated", "未计算"],
});

type Table = Schemas["TablePreview"];
type Merge = Schemas["TableMerge"];
/** The merge that covers each cell, by row and column. */
type Merges = Map<string, Merge>;

export function Grid({ table }: { table: Table }) {
  const { rows, columns } = table;
  const top = rows[0]?.number ?? 1;
  const id = useId();
  const merges = useMemo(() => byCell(table.merges), [table]);
  const [wanted, setWanted] = useState({ row: top, column: 1 });
  const areaAt = (row: number, column: number) =>
    covering(
      merges,
      Math.max(top, Math.min(row, top + rows.length - 1)),
      Math.max(1, Math.min(column, columns.length)),
    );
  const at = areaAt(wanted.row, wanted.column);
  const cell = rows[at.top - top]?.cells[at.left - 1];

  function move(event: KeyboardEvent) {
    const to = {
      ArrowUp: areaAt(at.top - 1, at.left),
      ArrowDown: areaAt(at.bottom + 1, at.left),
      ArrowLeft: areaAt(at.top, at.left - 1),
      ArrowRight: areaAt(at.top, at.right + 1),
      Home: areaAt(at.top, 1),
      End: areaAt(at.top, Infinity),
    }[event.key];
    if (!to) return;
    event.preventDefault();
    setWanted({ row: to.top, column: to.left });
    document
      .getElementById(`${id}-${to.top}-${to.left}`)
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function pick({ target }: MouseEvent) {
    const [row, column] = (target as Element).closest("td")?.id.split("-").slice(-2).map(Number) ?? [];
    if (row && column) setWanted({ row, column });
  }

  return (
    <>
      <output className={css.bar} aria-label={t.selected}>
        <span className={css.address}>{`${columns[at.left - 1]?.name ?? ""}${at.top}`}</span>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: so that the keyboard can scroll it */}
        <span className={css.source} tabIndex={0}>
          {cell?.source || cell?.text}
        </span>
      </output>
      <div className={css.cells}>
        <table
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: a table is what ARIA's grid is made of
          role="grid"
          aria-label={t.cells}
          aria-readonly
          aria-activedescendant={`${id}-${at.top}-${at.left}`}
          tabIndex={0}
          onKeyDown={move}
          onClick={pick}
        >
          <thead>
            <tr>
              <th scope="col" aria-label={t.row} />
              {columns.map(({ name, hidden }) => (
                <th key={name} scope="col" title={hidden ? t.hidden : undefined}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <Row
                key={row.number}
                id={id}
                row={row}
                columns={columns}
                merges={merges}
                selected={row.number === at.top ? at.left : 0}
              />
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}

type RowProps = {
  id: string;
  row: Schemas["TableRow"];
  columns: Table["columns"];
  merges: Merges;
  selected: number;
};

const Row = memo(({ id, row, columns, merges, selected }: RowProps) => (
  <tr>
    <th scope="row" title={row.hidden ? t.hidden : undefined}>
      {row.number}
    </th>
    {columns.map(({ name, hidden }, index) => {
      const { top, left, bottom, right } = covering(merges, row.number, index + 1);
      if (top !== row.number || left !== index + 1) return null;
      const cell = row.cells[index];
      return (
        // biome-ignore lint/a11y/useAriaPropsSupportedByRole: in a grid, it is a gridcell
        <td
          key={name}
          id={`${id}-${top}-${left}`}
          rowSpan={bottom > top ? bottom - top + 1 : undefined}
          colSpan={right > left ? right - left + 1 : undefined}
          aria-selected={selected === left}
          data-kind={cell?.kind}
          data-hidden={hidden || row.hidden || undefined}
        >
          {cell?.kind === "uncalculated" ? t.uncalculated : cell?.text}
        </td>
      );
    })}
  </tr>
));

const covering = (merges: Merges, row: number, column: number): Merge =>
  merges.get(`${row} ${column}`) ?? { top: row, left: column, bottom: row, right: column };

function byCell(merges: Merge[]): Merges {
  const found: Merges = new Map();
  for (const merge of merges) {
    for (let row = merge.top; row <= merge.bottom; row++) {
      for (let column = merge.left; column <= merge.right; column++) found.set(`${row} ${column}`, merge);
    }
  }
  return found;
}
