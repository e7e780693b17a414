import { VisuallyHidden } from "@mantine/core";
import { Inbox } from "lucide-react";
import { Link, useLocation } from "wouter";
import { words } from "../words/language";
import css from "./Inbox.module.css";
import { useInbox } from "./useInbox";

const t = words({
  inbox: ["Inbox", "收件箱"],
  unread: ["unread", "条未读"],
});

export function InboxLink(props: { className?: string; onClick?: () => void }) {
  const { unread } = useInbox();
  const [location] = useLocation();
  return (
    <Link href="/inbox" aria-current={location.startsWith("/inbox") ? "page" : undefined} {...props}>
      <Inbox size={17} />
      {t.inbox}
      {unread > 0 && (
        <span className={css.count}>
          {unread > 99 ? "99+" : unread}
          <VisuallyHidden> {t.unread}</VisuallyHidden>
        </span>
      )}
    </Link>
  );
}
