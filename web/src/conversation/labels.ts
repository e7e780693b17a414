import { words } from "../words/language";

const t = words({
  From: ["From: ", "发件人："],
  To: ["To: ", "收件人："],
  Cc: ["Cc: ", "抄送："],
  Subject: ["Subject: ", "主题："],
  Attachment: ["Attachment: ", "附件："],
  Calendar: ["Calendar: ", "日历："],
  Before: ["Before: ", "修改前："],
  After: ["After: ", "修改后："],
  "Only this occurrence": ["Only this occurrence", "仅此一次日程"],
  "The whole series": ["The whole series", "整个重复日程"],
  "The server describes the tool as": ["The server describes the tool as: ", "服务器对此工具的描述："],
});

const MAIL = /^(From|To|Cc|Subject|Attachment): /gm;
const EVENT = /^(Calendar|Before|After): |^(Only this occurrence|The whole series)$/gm;
const CONNECTOR = /^(The server describes the tool as): /m;

const label = (found: string) => t[found.replace(/: $/, "") as keyof typeof t];

/** A preview with Deskhand's own labels in the user's language. What would be sent stays to the letter. */
export function labelled(tool: string, preview: string): string {
  if (tool.endsWith("_act")) return preview;
  if (tool.startsWith("mcp__")) return preview.replace(CONNECTOR, label);
  return preview.replace(/^.*?(?=\n\n|$)/s, (head) =>
    head.replace(tool.endsWith("_event") ? EVENT : MAIL, label),
  );
}
