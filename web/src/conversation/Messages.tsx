import { Loader, Spoiler, Text } from "@mantine/core";
import { Brain, File, Sparkles } from "lucide-react";
import { Fragment, use } from "react";
import { $api } from "../api/client";
import { common } from "../words/common";
import { explain } from "../words/explain";
import { baseName, moment } from "../words/figures";
import { words } from "../words/language";
import { useFeed } from "./acting";
import { Markdown, OpensFiles } from "./Markdown";
import css from "./Messages.module.css";
import { Fold } from "./parts";
import type { CardOf } from "./shapes";

const t = words({
  you: ["You", "你"],
  interjection: ["Added while it worked", "运行中补充"],
  interrupt: ["Interrupted it", "已打断"],
  late_answer: ["Late answer", "补充回答"],
  more: ["Show all", "展开全部"],
  less: ["Show less", "收起"],
  reasoning: ["Reasoning", "思考过程"],
});

const SKILLS = /^(?:\s*\/[\w-]{1,64}(?=\s|$))*/;
const NAMED = /(?<=^|\s)(@"[^"\n]+"|@[^\s"，。；：！？、]*[^\s"，。；：！？、,.;:!?]|\/[\w-]{1,64}(?=\s|$))/;

export function Message({ card }: { card: CardOf<"message"> }) {
  const text = <WithChips text={card.text} />;
  const long = card.text.length > 1200 || card.text.split("\n").length > 14;
  return (
    <article className={css.message} aria-label={t.you} data-seq={card.seq}>
      <div className={css.bubble} title={moment(card.at)}>
        {long ? (
          <Spoiler maxHeight={240} showLabel={t.more} hideLabel={t.less} classNames={{ control: css.more }}>
            {text}
          </Spoiler>
        ) : (
          text
        )}
      </div>
      {card.manner !== "request" && (
        <Text size="xs" c="dimmed">
          {t[card.manner]}
        </Text>
      )}
    </article>
  );
}

function WithChips({ text }: { text: string }) {
  const openFile = use(OpensFiles);
  // Only at its start does a message name skills. Further on, `/tmp` is a folder.
  const skillsEnd = SKILLS.exec(text)?.[0].length ?? 0;
  let at = 0;
  return text.split(NAMED).map((piece, n) => {
    const start = at;
    at += piece.length;
    if (n % 2 && piece.startsWith("@")) {
      const path = piece.slice(1).replaceAll('"', "");
      return (
        <button key={start} type="button" className={css.chip} title={path} onClick={() => openFile?.(path)}>
          <File size={13} />
          {baseName(path)}
        </button>
      );
    }
    if (n % 2 && start < skillsEnd) {
      return (
        <span key={start} className={css.chip} title={piece}>
          <Sparkles size={13} />
          {piece.slice(1)}
        </span>
      );
    }
    return piece && <Fragment key={start}>{piece}</Fragment>;
  });
}

export function Reply({ card }: { card: CardOf<"reply"> }) {
  return (
    <article aria-label="Deskhand" className={css.reply} data-seq={card.seq}>
      {card.reasoned && <Reasoning seq={card.seq} />}
      {card.text && <Markdown text={card.text} />}
    </article>
  );
}

export function Reasoning({ seq }: { seq: number }) {
  return (
    <Fold icon={<Brain size={16} />} label={t.reasoning}>
      <Unabridged seq={seq} />
    </Fold>
  );
}

/** What the cards leave out of an event. */
export function Unabridged({ seq }: { seq: number }) {
  const params = { path: { id: useFeed().id, seq } };
  const { data, error } = $api.useQuery(
    "get",
    "/api/tasks/{id}/conversation/texts/{seq}",
    { params },
    { staleTime: Infinity },
  );
  return data ? <Markdown text={data.text} /> : <Awaited error={error} />;
}

export function Awaited({ error }: { error: unknown }) {
  if (!error) return <Loader size={14} color="gray" role="status" aria-label={common.loading} />;
  return (
    <Text size="sm" c="var(--bad)" role="alert">
      {explain(error)}
    </Text>
  );
}
