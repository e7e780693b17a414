import { Anchor, Button } from "@mantine/core";
import { Brain } from "lucide-react";
import { Link } from "wouter";
import { $api } from "../api/client";
import { refresh } from "../api/queries";
import { Notice } from "../look/Notice";
import { words } from "../words/language";
import { scopes } from "../words/memory";
import { Quiet } from "./parts";
import type { CardOf } from "./shapes";

const t = words({
  remembered: [(whose: string) => `Remembered, for ${whose}`, (whose: string) => `已记住，用于${whose}`],
  corrected: [
    (whose: string) => `Corrected a memory, for ${whose}`,
    (whose: string) => `已更正记忆，用于${whose}`,
  ],
  undo: ["Undo", "撤销"],
  all: ["All memories", "全部记忆"],
  changed: [
    (text: string) => `Remembered, and since changed: ${text}`,
    (text: string) => `曾记住，后已修改：${text}`,
  ],
  gone: [(text: string) => `No longer remembered: ${text}`, (text: string) => `已不再记住：${text}`],
});

export function Remembered({ card: { id, version, text, scope, corrects } }: { card: CardOf<"memory"> }) {
  const all = $api.useQuery("get", "/api/memories");
  const undo = $api.useMutation("post", "/api/memories/{id}/undo", {
    onSettled: () => refresh("/api/memories"),
  });
  const latest = all.data?.find((each) => each.id === id)?.version ?? 0;
  // A list from before this card was drawn may be older than its memory.
  if (all.isFetchedAfterMount && all.isSuccess && latest !== version) {
    return <Quiet icon={<Brain size={16} />}>{(latest > version ? t.changed : t.gone)(text)}</Quiet>;
  }
  const actions = (
    <>
      <Anchor component={Link} href="/settings/memory" size="xs" c="dimmed" underline="always">
        {t.all}
      </Anchor>
      <Button
        variant="default"
        size="xs"
        loading={undo.isPending}
        onClick={() => undo.mutate({ params: { path: { id } }, body: { version } })}
      >
        {t.undo}
      </Button>
    </>
  );
  return (
    <Notice icon={Brain} title={(corrects ? t.corrected : t.remembered)(scopes[scope])} actions={actions}>
      {text}
    </Notice>
  );
}
