import { $api } from "../api/client";

/** Kept fresh by the task's page. */
export function useTask(id: string) {
  return $api.useQuery("get", "/api/tasks/{id}/status", { params: { path: { id } } }, { staleTime: 1000 });
}
