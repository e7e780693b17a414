import { ActionIcon, Button, Loader, NumberInput, Tabs, Text } from "@mantine/core";
import { ChartColumn, ChevronLeft, ChevronRight, EyeOff, Table2 } from "lucide-react";
import { useId, useState } from "react";
import type { Schemas } from "../api/client";
import { count } from "../words/figures";
import { words } from "../words/language";
import { Grid } from "./Grid";
import { Note, Nothing, Trouble, Waiting } from "./Notes";
import { Picture } from "./Pictures";
import css from "./Table.module.css";
import { type Aspect, usePictures, type Version } from "./usePreview";

type Span = (first: string, last: string, all: string) => string;

const t = words({
  sheets: ["Sheets", "工作表"],
  hidden: ["hidden", "已隐藏"],
  asPicture: ["As a picture", "图片视图"],
  asCells: ["As cells", "表格视图"],
  drawing: ["Drawing the sheet", "正在绘制工作表"],
  pictureOf: [(sheet: string) => `Picture of ${sheet}`, (sheet: string) => `${sheet} 的图片`],
  drawings: [
    "This sheet has charts or images. View it as a picture to see them.",
    "此工作表含有图表或图片，可切换到图片视图查看。",
  ],
  undrawable: [
    "This sheet has charts or images. To see them, install LibreOffice from libreoffice.org.",
    "此工作表含有图表或图片。如需查看，请从 libreoffice.org 安装 LibreOffice。",
  ],
  empty: ["No cell is filled here.", "这里没有任何单元格内容。"],
  columns: [
    (shown: number, all: number) => `Only the first ${shown} of ${count(all)} columns are shown.`,
    (shown: number, all: number) => `共 ${count(all)} 列，仅显示前 ${shown} 列。`,
  ],
  rows: [
    ((first, last, all) => `Rows ${first}–${last} of ${all}`) as Span,
    (first, last, all) => `第 ${first}–${last} 行，共 ${all} 行`,
  ],
  page: ["Page", "页码"],
  previous: ["Previous rows", "上一页"],
  next: ["Next rows", "下一页"],
});

type Props = {
  file: Version;
  table: Schemas["TablePreview"];
  stale: boolean;
  onAspect: (aspect: Aspect) => void;
};

export function Table({ file, table, stale, onAspect }: Props) {
  const [drawn, setDrawn] = useState(false);
  const panel = useId();
  const { sheet, sheets, page, columns } = table;
  const filled = table.total_rows > 0;
  // A sheet that is only a chart has nothing else to show.
  const asPicture = table.drawable && (filled ? drawn : table.drawings > 0);
  const tabbed = sheets.length > 0 && { role: "tabpanel", "aria-label": sheet };
  return (
    <>
      {table.drawings > 0 && !asPicture && <Note>{table.drawable ? t.drawings : t.undrawable}</Note>}
      {columns.length < table.total_columns && <Note>{t.columns(columns.length, table.total_columns)}</Note>}
      <div id={panel} className={css.sheet} aria-busy={stale} {...tabbed}>
        {asPicture && <SheetPicture file={file} sheet={sheet} page={page} />}
        {!asPicture && filled && <Grid key={`${page} ${sheet}`} table={table} />}
        {!asPicture && !filled && <Nothing>{t.empty}</Nothing>}
      </div>
      {(sheets.length > 0 || table.pages > 1) && (
        <div className={css.foot}>
          {sheets.length > 0 && (
            <Tabs
              inverted
              className={css.tabs}
              value={sheet}
              onChange={(name) => onAspect({ sheet: name ?? sheet })}
            >
              <Tabs.List aria-label={t.sheets}>
                {sheets.map(({ name, hidden }) => (
                  <Tabs.Tab
                    key={name}
                    value={name}
                    aria-controls={panel}
                    rightSection={hidden && <EyeOff size={13} role="img" aria-label={t.hidden} />}
                  >
                    {name}
                  </Tabs.Tab>
                ))}
              </Tabs.List>
            </Tabs>
          )}
          {stale && <Loader size="xs" color="gray" />}
          {table.drawable && filled && (
            <Button
              variant="subtle"
              color="gray"
              size="xs"
              leftSection={drawn ? <Table2 size={15} /> : <ChartColumn size={15} />}
              onClick={() => setDrawn(!drawn)}
            >
              {drawn ? t.asCells : t.asPicture}
            </Button>
          )}
          {table.pages > 1 && <Pager table={table} onPage={(page) => onAspect({ sheet, page })} />}
        </div>
      )}
    </>
  );
}

function Pager({ table, onPage }: { table: Schemas["TablePreview"]; onPage: (page: number) => void }) {
  const { page, pages, rows } = table;
  const [typed, setTyped] = useState<number | string>();
  const go = () => {
    if (Number(typed)) onPage(Math.min(Number(typed), pages));
    setTyped(undefined);
  };
  const all = `${count(table.total_rows)}${table.cut ? "+" : ""}`;
  return (
    <div className={css.pager}>
      <Text size="xs" c="dimmed" mr="auto" aria-live="polite">
        {t.rows(count(rows[0]?.number ?? 0), count(rows.at(-1)?.number ?? 0), all)}
      </Text>
      <ActionIcon aria-label={t.previous} disabled={page === 1} onClick={() => onPage(page - 1)}>
        <ChevronLeft size={16} />
      </ActionIcon>
      <NumberInput
        aria-label={t.page}
        size="xs"
        w={58}
        hideControls
        allowDecimal={false}
        allowNegative={false}
        value={typed ?? page}
        onChange={setTyped}
        onBlur={go}
        onKeyDown={(event) => event.key === "Enter" && go()}
      />
      <Text size="xs" c="dimmed">
        / {count(pages)}
      </Text>
      <ActionIcon aria-label={t.next} disabled={page === pages} onClick={() => onPage(page + 1)}>
        <ChevronRight size={16} />
      </ActionIcon>
    </div>
  );
}

function SheetPicture({ file, sheet, page }: { file: Version; sheet: string; page: number }) {
  const { data, error, refetch } = usePictures(file, { sheet, page });
  if (error) return <Trouble error={error} onRetry={refetch} />;
  if (!data) return <Waiting label={t.drawing} />;
  return data.length ? (
    <Picture sources={data} file={file} name={t.pictureOf(sheet)} />
  ) : (
    <Nothing>{t.empty}</Nothing>
  );
}
