import { UnstyledButton } from "@mantine/core";
import type { Schemas } from "../api/client";
import { ago } from "../tasks/times";
import { moment } from "../words/figures";
import { words } from "../words/language";
import { authors } from "./Filters";
import css from "./Search.module.css";

const t = words({ archived: ["Archived", "已归档"] });

type Props = {
  id: string;
  hit: Schemas["SearchHit"];
  /** Not when all hits are in one task. */
  titled: boolean;
  active: boolean;
  onPoint: () => void;
  onOpen: () => void;
};

export function Hit({ id, hit, titled, active, onPoint, onOpen }: Props) {
  const author = hit.author && authors[hit.author];
  return (
    <UnstyledButton
      id={id}
      role="option"
      aria-selected={active}
      tabIndex={active ? 0 : -1}
      className={css.hit}
      onMouseMove={onPoint}
      onClick={onOpen}
    >
      <span className={css.head}>
        <span className={css.title}>{titled || !author ? <Marked text={hit.title} /> : author}</span>
        <span className={css.when} title={moment(hit.at)}>
          {titled && hit.task.archived && `${t.archived} · `}
          {ago(hit.at)}
        </span>
      </span>
      {author && (
        <span className={css.excerpt}>
          {titled && <span className={css.author}>{author} · </span>}
          <Marked text={hit.excerpt} />
        </span>
      )}
    </UnstyledButton>
  );
}

function Marked({ text }: { text: Schemas["Stretch"][] }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: a stretch is known only by its place
  return text.map((stretch, n) => (stretch.found ? <mark key={n}>{stretch.text}</mark> : stretch.text));
}
