import { api, type Schemas } from "../api/client";
import { refresh } from "../api/queries";

export type Filed = Pick<Schemas["TaskSummary"], "id" | "title" | "state" | "pinned" | "archived">;

export async function change(id: string, body: Schemas["Filing"]) {
  await api.PATCH("/api/tasks/{id}", { params: { path: { id } }, body });
  await refresh("/api/tasks", "/api/tasks/{id}/status");
}

/** False if it had the current configuration already. */
export async function sync(id: string) {
  const { data } = await api.POST("/api/tasks/{id}/sync", { params: { path: { id } } });
  await refresh("/api/tasks/{id}/status");
  return data?.changed;
}

export async function erase(id: string) {
  await api.DELETE("/api/tasks/{id}", { params: { path: { id } } });
  void refresh("/api/tasks");
}
