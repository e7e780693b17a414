import { UnstyledButton } from "@mantine/core";
import type { Schemas } from "../api/client";
import { words } from "../words/language";
import { FileIcon } from "./FileIcon";
import { Isolated } from "./Isolated";
import { Note, Nothing, Scrolling } from "./Notes";
import { Pages, Picture } from "./Pictures";
import css from "./Preview.module.css";
import { Table } from "./Table";
import { DocumentText, FileText, Reading } from "./Texts";
import { type Aspect, type Shown, source, type Version } from "./usePreview";

const t = words({
  none: ["There is no preview for this kind of file.", "这类文件无法预览。"],
  emptyFolder: ["This folder is empty.", "此文件夹是空的。"],
  items: ["In this folder", "文件夹内容"],
  more: ["Only the first items are listed.", "仅列出了前面的部分项目。"],
});

type Props = {
  file: Version;
  shown: Shown;
  /** Another version, sheet or page is on its way. */
  stale: boolean;
  asText: boolean;
  onAspect: (aspect: Aspect) => void;
  onOpen: (path: string) => void;
  onClose: () => void;
};

export function Content({ file, shown, stale, asText, onAspect, onOpen, onClose }: Props) {
  switch (shown.kind) {
    case "table":
      return <Table file={file} table={shown} stale={stale} onAspect={onAspect} />;
    case "pages":
      return asText ? <DocumentText file={file} /> : <Pages file={file} pages={shown} />;
    case "image":
      return <Picture key={file.version} sources={[source(shown.image)]} file={file} />;
    case "html":
    case "text":
      if (shown.kind === "html" && !asText) {
        // Leave to reach the internet is given to one version of the page.
        return stale ? null : <Isolated key={file.version} html={shown.text} onEscape={onClose} />;
      }
      return <FileText path={file.path} found={shown} asSource={asText} onOpen={onOpen} />;
    case "reading":
      return <Reading found={shown} />;
    case "folder":
      return <Folder path={file.path} folder={shown} onOpen={onOpen} />;
    case "none":
      return <Nothing file={file}>{t.none}</Nothing>;
  }
}

function Folder({
  path,
  folder,
  onOpen,
}: {
  path: string;
  folder: Schemas["FolderPreview"];
  onOpen: Props["onOpen"];
}) {
  if (!folder.items.length) return <Nothing>{t.emptyFolder}</Nothing>;
  return (
    <>
      {folder.cut && <Note>{t.more}</Note>}
      <Scrolling label={t.items} className={css.items}>
        {folder.items.map((item) => (
          <UnstyledButton key={item.name} onClick={() => onOpen(`${path.replace(/\/$/, "")}/${item.name}`)}>
            <FileIcon path={item.name} folder={item.folder} size={16} />
            {item.name}
          </UnstyledButton>
        ))}
      </Scrolling>
    </>
  );
}
