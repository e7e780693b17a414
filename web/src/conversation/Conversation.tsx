import { ActionIcon, Button, Center, Loader, Stack, Text } from "@mantine/core";
import { useDocumentVisibility } from "@mantine/hooks";
import { ArrowDown } from "lucide-react";
import { useEffect, useMemo } from "react";
import { useChanges } from "../api/changes";
import { ReplayProgress } from "../replay/ReplayCard";
import { common } from "../words/common";
import { explain } from "../words/explain";
import { words } from "../words/language";
import { Activity } from "./Activity";
import { TheFeed, useFeed } from "./acting";
import { Card } from "./Card";
import css from "./Conversation.module.css";
import { Feed, reachesTheEnd } from "./feed";
import { OpensFiles } from "./Markdown";
import type { CardPage } from "./shapes";
import { useScrolling } from "./useScrolling";

const t = words({
  conversation: ["Conversation", "对话"],
  earlier: ["Earlier messages", "更早的消息"],
  later: ["Later messages", "更晚的消息"],
  latest: ["Jump to the latest", "跳到最新"],
});

type Props = { id: string; focus?: number; onOpenFile: (path: string) => void };

/** Fills its column and scrolls by itself. `focus` is the number of an event to jump to. */
export function Conversation({ id, focus, onOpenFile }: Props) {
  const feed = useMemo(() => new Feed(id), [id]);
  const [page, error] = [feed.page.use(), feed.error.use()];
  // A browser allows six connections to a server, so a hidden tab gives its own up.
  const follows = useDocumentVisibility() === "visible" && page !== null;
  useEffect(() => void feed.open(focus), [feed, focus]);
  useEffect(() => (follows ? feed.follow() : undefined), [feed, follows]);
  useChanges(() => (error || page?.now.obstacle) && feed.catchUp());

  if (page) {
    return (
      <TheFeed value={feed}>
        <OpensFiles value={onOpenFile}>
          <Cards page={page} />
        </OpensFiles>
      </TheFeed>
    );
  }
  return (
    <Center flex={1} p="lg">
      {error ? (
        <Stack align="center">
          <Text role="alert">{explain(error)}</Text>
          <Button variant="default" onClick={() => feed.open(focus)}>
            {common.retry}
          </Button>
        </Stack>
      ) : (
        <Loader size="sm" color="gray" role="status" aria-label={common.loading} className={css.loading} />
      )}
    </Center>
  );
}

function Cards({ page }: { page: CardPage }) {
  const feed = useFeed();
  const { box, away, toLatest } = useScrolling(feed, page);
  const { cards, now } = page;
  const todos = cards.findLast((card) => card.kind === "todos");
  const replay = cards.findLast((card) => card.kind === "replay");
  let reply = "";
  return (
    <div className={css.frame}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: so that the keyboard can scroll it */}
      <section {...box} className={css.scroller} aria-label={t.conversation} tabIndex={0}>
        <div className={css.column}>
          {(cards[0]?.n ?? 1) > 1 && <More label={t.earlier} onClick={() => feed.earlier()} />}
          <div role="log" className={css.cards}>
            {cards.map((card) => {
              if (card.kind === "reply") reply = card.text;
              if (card.kind === "message" && card.manner === "request") reply = "";
              return (
                <Card
                  key={card.n}
                  card={card}
                  now={[now.open, now.working, now.missed].includes(card.n) ? now : undefined}
                  focus={card.n === page.focus ? page.around : undefined}
                  latest={card === todos}
                  reply={card.kind === "usage" ? reply : undefined}
                />
              );
            })}
          </div>
          {replay && now.state === "running" && <ReplayProgress card={replay} />}
          {reachesTheEnd(page) ? (
            <Activity now={now} />
          ) : (
            <More label={t.later} onClick={() => feed.later()} />
          )}
        </div>
      </section>
      {away && (
        <ActionIcon
          variant="default"
          size="lg"
          radius="xl"
          className={css.down}
          aria-label={t.latest}
          onClick={toLatest}
        >
          <ArrowDown size={16} />
        </ActionIcon>
      )}
    </div>
  );
}

function More({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <Button variant="subtle" color="gray" size="xs" mx="auto" onClick={onClick}>
      {label}
    </Button>
  );
}
