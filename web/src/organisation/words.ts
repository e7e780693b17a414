import { words } from "../words/language";

export const roleNames = words({
  member: ["Member", "成员"],
  approver: ["Approver", "审批人"],
  auditor: ["Auditor", "审计员"],
  administrator: ["Administrator", "管理员"],
});

export const scopeNames = words({
  read: ["Read", "读取"],
  tasks: ["Run tasks", "运行任务"],
  desk: ["Change settings", "修改设置"],
  approve: ["Approve", "审批"],
  audit: ["Audit", "审计"],
  administer: ["Administer", "管理"],
});
