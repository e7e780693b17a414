import type { Schemas } from "../api/client";
import { CodeBlock } from "../conversation/CodeBlock";
import { Markdown, OpensFiles } from "../conversation/Markdown";
import { common } from "../words/common";
import { words } from "../words/language";
import { isAbsolute } from "./FileActions";
import { extension } from "./FileIcon";
import { Note, Nothing, Scrolling, Trouble, Waiting } from "./Notes";
import css from "./Preview.module.css";
import { usePreview, type Version } from "./usePreview";

const t = words({
  content: ["The file's text", "文件内容"],
  wordless: ["No text was found in it.", "未找到文字。"],
  empty: ["This file is empty.", "此文件是空的。"],
  cut: ["Only the start is shown. Download the file for all of it.", "仅显示开头部分，完整内容请下载文件。"],
  lacksLibreOffice: [
    "This is its text. To see its pages, install LibreOffice from libreoffice.org.",
    "这里只显示文字。如需查看页面效果，请从 libreoffice.org 安装 LibreOffice。",
  ],
});

/** The highlighter knows most languages by their files' endings. */
const LANGUAGES = new Map(Object.entries({ geojson: "json", ipynb: "json", htm: "html", md: "markdown" }));

type FileTextProps = {
  path: string;
  found: Schemas["TextPreview"];
  asSource: boolean;
  onOpen: (path: string) => void;
};

export function FileText({ path, found, asSource, onOpen }: FileTextProps) {
  if (!found.text) return <Nothing>{t.empty}</Nothing>;
  const ending = extension(path);
  const language = found.kind === "html" ? "html" : (LANGUAGES.get(ending) ?? ending);
  const beside = (link: string) => (isAbsolute(link) ? link : path.replace(/[^\\/]*$/, "") + link);
  return (
    <>
      {found.cut && <Note>{t.cut}</Note>}
      <Scrolling label={t.content} className={css.text}>
        {language === "markdown" && !asSource ? (
          <OpensFiles value={(link) => onOpen(beside(link))}>
            <Markdown text={found.text} />
          </OpensFiles>
        ) : ["", "txt", "log"].includes(language) ? (
          <pre className={css.plain}>{found.text}</pre>
        ) : (
          <CodeBlock code={found.text} language={language} />
        )}
      </Scrolling>
    </>
  );
}

export function Reading({ found }: { found: Schemas["ReadingPreview"] }) {
  return (
    <>
      {found.lacks_libreoffice && <Note>{t.lacksLibreOffice}</Note>}
      {found.cut && <Note>{t.cut}</Note>}
      <Scrolling label={t.content} className={css.text}>
        <div className={css.reading}>{found.text || t.wordless}</div>
      </Scrolling>
    </>
  );
}

/** For copying from, and for those who cannot see the pages. */
export function DocumentText({ file }: { file: Version }) {
  const { data, error, refetch } = usePreview(file, { as_text: true });
  if (error) return <Trouble error={error} onRetry={refetch} />;
  return data?.kind === "reading" ? <Reading found={data} /> : <Waiting label={common.loading} />;
}
