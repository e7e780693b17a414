import type { Schemas } from "../../api/client";
import { Notice } from "../../look/Notice";
import { fromServer } from "../../words/explain";
import { words } from "../../words/language";

export const servers = words({
  imap: ["Incoming mail (IMAP)", "收件服务器（IMAP）"],
  smtp: ["Outgoing mail (SMTP)", "发件服务器（SMTP）"],
  caldav: ["Calendar (CalDAV)", "日历服务器（CalDAV）"],
});

const t = words({ works: ["Signed in. Nothing was sent.", "登录成功，未发送任何邮件。"] });

export function Trials({ trials }: { trials: Schemas["ServerTrial"][] }) {
  const failed = trials.filter(({ problem }) => problem);
  if (!failed.length) return <Notice tone="good">{t.works}</Notice>;
  return failed.map(({ server, problem }) => (
    <Notice key={server} tone="bad" title={servers[server]}>
      {fromServer(problem ?? "")}
    </Notice>
  ));
}
