import { words } from "../words/language";

export const KINDS = ["done", "needs_you", "reminder", "failed"] as const;

export const kindNames = words({
  done: ["Done", "已完成"],
  needs_you: ["Needs you", "等你处理"],
  reminder: ["Reminder", "提醒"],
  failed: ["Failed", "失败"],
});
