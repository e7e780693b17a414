import { Modal, Text, UnstyledButton } from "@mantine/core";
import { useDisclosure, useIntersection } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { $api } from "../api/client";
import { Sunken } from "../conversation/parts";
import { common } from "../words/common";
import { explain } from "../words/explain";
import { words } from "../words/language";
import { useSource } from "./audited";
import css from "./Capture.module.css";

export const contents = words({
  snapshot: ["Snapshot", "快照"],
  screenshot: ["Screenshot", "截图"],
  notes: ["Another model's summary", "其他模型写的摘要"],
});
const t = words({
  show: ["Show", "展开"],
  missing: ["No longer kept on the computer.", "电脑上已不再保留。"],
  withheld: ["The task does not let this reach a phone.", "该任务未允许将此内容发送到手机。"],
  altered: ["Altered after it was taken, so it is not shown.", "保存后被改动过，因此不予显示。"],
});

type Props = { id: string; digest: string; title?: string; lazy?: boolean };

/** A snapshot or a screenshot. A `lazy` one is fetched once it is scrolled into view. */
export function Capture({ id, digest, title, lazy }: Props) {
  const { ref, entry } = useIntersection();
  const [opened, { open, close }] = useDisclosure();
  const { data, error } = $api.useQuery(
    "get",
    "/api/tasks/{id}/record/scenes/{digest}",
    { params: { path: { id, digest } }, ...useSource().through },
    { enabled: !lazy || !!entry?.isIntersecting, staleTime: Infinity, gcTime: 0 },
  );
  if (error) return <Loss>{explain(error)}</Loss>;
  if (!data) return <div ref={ref} className={css.awaited} aria-busy />;
  if (data.state !== "kept") return <Loss>{t[data.state]}</Loss>;
  if (!data.picture) return <Sunken code>{data.text}</Sunken>;
  const src = `data:${data.picture.media_type};base64,${data.picture.base64}`;
  return (
    <>
      <UnstyledButton className={css.opener} onClick={open}>
        <img className={`${css.picture} ${css.small}`} src={src} alt={contents.screenshot} />
      </UnstyledButton>
      <Modal
        opened={opened}
        onClose={close}
        title={title || contents.screenshot}
        size="auto"
        closeButtonProps={{ "aria-label": common.close }}
      >
        <img className={css.picture} src={src} alt={contents.screenshot} />
      </Modal>
    </>
  );
}

/** Its children are not drawn, and so fetch nothing, until it is opened. */
export function Folded({ children }: { children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details className={css.fold} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{t.show}</summary>
      {open && children}
    </details>
  );
}

function Loss({ children }: { children: string }) {
  return (
    <Text inherit c="var(--warn)">
      {children}
    </Text>
  );
}
