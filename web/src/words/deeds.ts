import { words } from "./language";

export const deeds = words({
  reads: ["Reads", "读取"],
  changes: ["Changes", "改动"],
  sends: ["Sends", "发送"],
  pays: ["Pays", "付款"],
});
export type Deed = keyof typeof deeds;
export const DEEDS = ["reads", "changes", "sends", "pays"] as const;

export const deedMeanings = words({
  reads: ["It changes nothing, and runs without asking.", "不改动任何内容，运行时不再询问。"],
  changes: [
    "It asks, unless you grant it or the task has full access.",
    "运行前会询问，除非你已授权或任务拥有完全权限。",
  ],
  sends: ["It reaches other people, and you confirm each call.", "会联系他人，每次调用都需要你确认。"],
  pays: ["It spends money, and you confirm each call.", "会花钱，每次调用都需要你确认。"],
});

export const classing = words({
  suggests: [(deed: string) => `Its server suggests: ${deed}.`, (deed: string) => `服务器建议：${deed}。`],
});
