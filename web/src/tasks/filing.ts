import { api, type Schemas } from "../api/client";
import { refresh } from "../api/queries";

export type Filed = Pick<Schemas["TaskSummary"], "id" | "title" | "state" | "pinned" | "archived">;

export async function change(id: string, body: Schemas["Filing"]) {
  await api.PATCH("/api/tasks/{id}", { params: { path: { id } }, body });
  await refresh("/api/tasks", "/api/tasks/{id}/status");
}

export async function erase(id: string) {
  await api.DELETE("/api/tasks/{id}", { params: { path: { id } } });
  void refresh("/api/tasks");
}
