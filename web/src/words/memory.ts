import type { Schemas } from "../api/client";
import { words } from "./language";

export type Scope = Schemas["Owner"]["scope"];

/** Whose tasks get a memory, as seen from the task that writes it. */
export const scopes = words({
  user: ["every task", "所有任务"],
  workspace: ["this workspace", "此工作区"],
  expert: ["this expert", "此专家"],
});
