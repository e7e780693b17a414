import { Button } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useRef, useState } from "react";
import { words } from "../words/language";
import { Note } from "./Notes";
import css from "./Preview.module.css";

const t = words({
  page: ["The page", "网页内容"],
  wants: [
    "This page needs the internet to show in full. If you allow that, it can also send out what it holds.",
    "此页面需要联网才能完整显示。允许后，它也可能把其中的内容发送出去。",
  ],
  allow: ["Allow internet", "允许联网"],
  online: ["This page may reach the internet until you close it.", "在关闭之前，此页面可以联网。"],
  block: ["Block again", "停止联网"],
});

/** Someone's HTML, with its scripts running, on an origin of its own. */
export function Isolated({ html, onEscape }: { html: string; onEscape: () => void }) {
  const [online, setOnline] = useState(false);
  const [blocked, setBlocked] = useState(false);
  const frame = useRef<HTMLIFrameElement>(null);
  const filled = useRef<HTMLIFrameElement>(null);
  useWindowEvent("message", ({ source, data }) => {
    if (!source || source !== frame.current?.contentWindow) return;
    if (data === "blocked") setBlocked(true);
    if (data === "escape") onEscape();
  });
  // Once for each frame. Otherwise a page could send its frame to the online one, and be loaded there.
  const fill = () => {
    if (filled.current !== frame.current) frame.current?.contentWindow?.postMessage(html, "*");
    filled.current = frame.current;
  };
  const toggle = (
    <Button variant="default" size="xs" flex="none" onClick={() => setOnline(!online)}>
      {online ? t.block : t.allow}
    </Button>
  );
  return (
    <>
      {blocked && <Note action={toggle}>{online ? t.online : t.wants}</Note>}
      <iframe
        key={String(online)}
        ref={frame}
        className={css.frame}
        title={t.page}
        sandbox="allow-scripts"
        src={online ? "/frame-online.html" : "/frame-offline.html"}
        onLoad={fill}
      />
    </>
  );
}
