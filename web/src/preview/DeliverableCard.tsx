import { Collapse, UnstyledButton } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Check, ChevronRight, CircleCheck, TriangleAlert } from "lucide-react";
import { fromServer } from "../words/explain";
import { baseName, size } from "../words/figures";
import { words } from "../words/language";
import css from "./DeliverableCard.module.css";
import { FileActions } from "./FileActions";
import { FileIcon } from "./FileIcon";

const t = words({
  deliverable: [(name: string) => `Deliverable: ${name}`, (name: string) => `交付文件：${name}`],
  preview: [(name: string) => `Preview ${name}`, (name: string) => `预览 ${name}`],
  verified: ["Verified", "已验证"],
  unverified: ["UNVERIFIED", "未验证"],
  checks: [(n: number) => `What was checked (${n})`, (n: number) => `检查内容（${n} 项）`],
  remarks: [(n: number) => `${n} notes`, (n: number) => `${n} 条备注`],
});

const MOST_REMARKS_IN_VIEW = 2;

export type Deliverable = { path: string; size: number | null; verified: boolean; note: string };

export function DeliverableCard({ id, file, onOpen }: { id: string; file: Deliverable; onOpen: () => void }) {
  const name = baseName(file.path);
  const folder = file.size === null && file.verified;
  const place = file.path.slice(0, file.path.lastIndexOf(name));
  return (
    <article className={css.card} aria-label={t.deliverable(name)}>
      <div className={css.head}>
        <UnstyledButton className={css.open} aria-label={t.preview(name)} title={file.path} onClick={onOpen}>
          <span className={css.icon}>
            <FileIcon path={file.path} folder={folder} size={20} />
          </span>
          <span className={css.name}>{name}</span>
        </UnstyledButton>
        <div className={css.facts}>
          <span className={file.verified ? css.verified : css.unverified}>
            {file.verified ? <CircleCheck size={14} /> : <TriangleAlert size={14} />}
            {file.verified ? t.verified : t.unverified}
          </span>
          {file.size !== null && <span>{size(file.size)}</span>}
          {place && <span className={css.place}>{place}</span>}
        </div>
        <div className={css.actions}>
          <FileActions id={id} path={file.path} folder={folder} />
        </div>
      </div>
      {file.note && <Findings note={file.note} verified={file.verified} />}
    </article>
  );
}

function Findings({ note, verified }: { note: string; verified: boolean }) {
  const [open, { toggle }] = useDisclosure();
  if (!verified) return <div className={css.flaws}>{lines(note.split("\n"))}</div>;
  const [first = "", ...remarks] = note.split("\n");
  const [, summary = first, checked] = /^(.*); checked: (.*)$/.exec(first) ?? [];
  const checks = checked?.split(/, (?!but )/) ?? [];
  const folded = checks.length > 0 && remarks.length > MOST_REMARKS_IN_VIEW;
  return (
    <div className={css.findings}>
      <div className={css.summary}>{fromServer(summary)}</div>
      {!folded && lines(remarks)}
      {checks.length > 0 && (
        <div>
          <UnstyledButton className={css.fold} aria-expanded={open} onClick={toggle}>
            {t.checks(checks.length)}
            {folded && ` · ${t.remarks(remarks.length)}`}
            <ChevronRight size={14} />
          </UnstyledButton>
          <Collapse expanded={open}>
            <ul className={css.checks}>
              {checks.map((check) => (
                <li key={check}>
                  <Check size={13} />
                  {fromServer(check)}
                </li>
              ))}
            </ul>
            {folded && lines(remarks)}
          </Collapse>
        </div>
      )}
    </div>
  );
}

const lines = (texts: string[]) => [...new Set(texts)].map((text) => <p key={text}>{fromServer(text)}</p>);
