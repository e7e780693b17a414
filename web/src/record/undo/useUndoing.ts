import { useState } from "react";
import { $api } from "../../api/client";
import { refresh } from "../../api/queries";
import { useTask } from "../../task/useTask";

export type Undoing = ReturnType<typeof useUndoing>;

/** `lastUnknown` is the latest step that was cut off. An undo that reaches it is previewed first. */
export function useUndoing(id: string, lastUnknown: number | null) {
  const [previewed, preview] = useState<number | null>(null);
  const mutation = $api.useMutation("post", "/api/tasks/{id}/undo", {
    meta: { shownInPlace: true },
    onSettled: () => refresh("/api/tasks/{id}/status"),
  });
  const running = useTask(id).data?.state === "running";

  function perform(before: number, despite_unknown: boolean) {
    preview(null);
    mutation.mutate({ params: { path: { id } }, body: { before, despite_unknown } });
  }

  function undo(before: number) {
    if (lastUnknown !== null && before <= lastUnknown) preview(before);
    else perform(before, false);
  }

  return { id, running, previewed, preview, perform, undo, mutation };
}
