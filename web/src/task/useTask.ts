import { $api } from "../api/client";

/** Kept fresh by the task's page. With `expert`, as it would be with that one. */
export function useTask(id: string, expert?: string, enabled = true) {
  return $api.useQuery(
    "get",
    "/api/tasks/{id}/status",
    { params: { path: { id }, query: { expert } } },
    { staleTime: 1000, enabled },
  );
}
