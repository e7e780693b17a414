import { Badge } from "@mantine/core";
import { Inbox } from "lucide-react";
import { Link, useLocation } from "wouter";
import { words } from "../words/language";
import { useInbox } from "./useInbox";

const t = words({
  inbox: ["Inbox", "收件箱"],
  unread: [(n: number) => `Inbox, ${n} unread`, (n) => `收件箱，${n} 条未读`],
});

export function InboxLink(props: { className?: string; onClick?: () => void }) {
  const { unread } = useInbox();
  const [location] = useLocation();
  return (
    <Link
      href="/inbox"
      aria-label={unread ? t.unread(unread) : undefined}
      aria-current={location.startsWith("/inbox") ? "page" : undefined}
      {...props}
    >
      <Inbox size={17} />
      {t.inbox}
      {unread > 0 && (
        <Badge ml="auto" px={7} variant="filled" style={{ cursor: "inherit" }}>
          {unread > 99 ? "99+" : unread}
        </Badge>
      )}
    </Link>
  );
}
