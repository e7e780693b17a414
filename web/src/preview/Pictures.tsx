import { Button, Loader, Text } from "@mantine/core";
import { useDebouncedValue, useIntersection } from "@mantine/hooks";
import { useState } from "react";
import type { Schemas } from "../api/client";
import { common } from "../words/common";
import { explain } from "../words/explain";
import { baseName } from "../words/figures";
import { words } from "../words/language";
import type { TaskFile } from "./FileActions";
import { Nothing, Scrolling } from "./Notes";
import css from "./Pictures.module.css";
import { usePictures, type Version } from "./usePreview";

const t = words({
  pages: ["Pages", "页面"],
  page: [
    (n: number, of: number) => `Page ${n} of ${of}`,
    (n: number, of: number) => `第 ${n} 页，共 ${of} 页`,
  ],
  converted: [
    "Drawn by LibreOffice. Fonts and line breaks may differ in Office.",
    "由 LibreOffice 绘制，字体和换行可能与 Office 略有不同。",
  ],
  picture: ["Picture", "图片"],
  enlarge: ["Show at full size", "按原始大小显示"],
  damaged: ["This image is damaged, and cannot be shown.", "图片已损坏，无法显示。"],
});

/** As many as the server draws in one call. */
const AT_ONCE = 4;

export function Pages({ file, pages }: { file: Version; pages: Schemas["PagesPreview"] }) {
  const { shapes, converted } = pages;
  const firsts = Array.from({ length: Math.ceil(shapes.length / AT_ONCE) }, (_, n) => n * AT_ONCE + 1);
  const [large, setLarge] = useState(false);
  return (
    <Scrolling label={t.pages} className={css.ground}>
      <div className={css.pages} data-large={large || undefined}>
        {firsts.map((first) => (
          <SomePages
            key={first}
            file={file}
            first={first}
            shapes={shapes}
            large={large}
            onZoom={() => setLarge(!large)}
          />
        ))}
        {converted && (
          <Text size="xs" c="dimmed" ta="center">
            {t.converted}
          </Text>
        )}
      </div>
    </Scrolling>
  );
}

type SomePagesProps = { file: Version; first: number; shapes: number[]; large: boolean; onZoom: () => void };

function SomePages({ file, first, shapes, large, onZoom }: SomePagesProps) {
  const { ref, entry } = useIntersection();
  // Pages that are only scrolled past are not drawn.
  const [seen] = useDebouncedValue(Boolean(entry?.isIntersecting), 120);
  const { data, error, refetch } = usePictures(file, { page: first }, first === 1 || seen);
  return (
    <div ref={ref}>
      {shapes.slice(first - 1, first - 1 + AT_ONCE).map((shape, n) => {
        const number = first + n;
        const name = t.page(number, shapes.length);
        return (
          <figure key={number} className={css.page}>
            <div className={css.paper} style={{ aspectRatio: shape }}>
              {data?.[n] && (
                <button
                  type="button"
                  className={css.zoom}
                  title={t.enlarge}
                  aria-pressed={large}
                  onClick={onZoom}
                >
                  <img src={data[n]} alt={name} />
                </button>
              )}
              {!data && !error && seen && <Loader size="sm" color="gray" />}
              {error && (
                <>
                  <Text size="sm">{explain(error)}</Text>
                  <Button variant="default" size="xs" onClick={() => refetch()}>
                    {common.retry}
                  </Button>
                </>
              )}
            </div>
            <figcaption aria-hidden>{name}</figcaption>
          </figure>
        );
      })}
    </div>
  );
}

export function Picture({ sources, file, name }: { sources: string[]; file: TaskFile; name?: string }) {
  const [large, setLarge] = useState(false);
  const [damaged, setDamaged] = useState(false);
  if (damaged) return <Nothing file={file}>{t.damaged}</Nothing>;
  return (
    <Scrolling label={t.picture} className={`${css.ground} ${css.single}`}>
      <button
        type="button"
        className={css.zoom}
        title={t.enlarge}
        aria-pressed={large}
        onClick={() => setLarge(!large)}
      >
        {sources.map((source) => (
          <img
            key={source}
            src={source}
            alt={name ?? baseName(file.path)}
            data-scalable={source.startsWith("data:image/svg") || undefined}
            onError={() => setDamaged(true)}
          />
        ))}
      </button>
    </Scrolling>
  );
}
