import { useChanges } from "../api/changes";
import type { Schemas } from "../api/client";
import { refresh } from "../api/queries";
import { locale, words } from "../words/language";

export type Job = Schemas["JobView"];
export type Run = Schemas["RunView"];
export type Grant = Schemas["GrantView"];

export const refreshJobs = () => refresh("/api/schedules", "/api/schedules/{id}", "/api/schedules/{id}/runs");

export const useJobChanges = () => useChanges(refreshJobs);

/** The job's own clock, wherever the browser is: the server writes each time in the job's zone. */
export function when(iso: string) {
  return new Date(`${iso.slice(0, 19)}Z`).toLocaleString(locale(), {
    timeZone: "UTC",
    year: iso.startsWith(String(new Date().getFullYear())) ? undefined : "numeric",
    month: "short",
    day: "numeric",
    weekday: "short",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
}

export const named = words({
  schedules: ["Schedules", "定时任务"],
  paused: ["Paused", "已暂停"],
  ended: ["No further time", "不再运行"],
  reminder: ["Reminder", "提醒"],
  next: ["Next", "接下来"],
  deadline: ["Deadline", "截止时间"],
  workspace: ["Workspace", "工作区"],
  expert: ["Expert", "专家"],
  checks: ["Checks", "检查项"],
  tokens: ["Token budget", "Token 预算"],
  sendTo: ["Send the result to", "结果发送给"],
  grants: ["Granted ahead", "预先授权"],
});

export const grantKinds = words({
  site: ["Operate a site", "操作网站"],
  recipient: ["Send to", "发送给"],
  connector: ["Change through a connector", "通过连接器改动"],
  read: ["Read a folder", "读取文件夹"],
  write: ["Write in a folder", "写入文件夹"],
});

export const periods = words({
  run: ["a run", "每次运行"],
  day: ["a day", "每天"],
  week: ["a week", "每周"],
});
