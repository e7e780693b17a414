import { Button, Group } from "@mantine/core";
import { useLocation } from "wouter";
import { $api, api } from "../api/client";
import { refresh } from "../api/queries";
import { Stopping } from "../screen/Buttons";
import { arrived } from "../screen/gestures";
import { words } from "../words/language";
import { unadded } from "./Saying";

const t = words({
  finish: ["Finish and review", "结束并审阅"],
  notes: ["Constraints and steps", "限制和步骤"],
});

export function say(id: string, text: string) {
  const body = { text, interrupt: false, checks: [] };
  return api.POST("/api/tasks/{id}/messages", { params: { path: { id } }, body });
}

/** `onNotes` is for a picture that covers them. */
export function Finishing({ id, onNotes }: { id: string; onNotes?: () => void }) {
  const [, navigate] = useLocation();
  const finish = $api.useMutation("post", "/api/tasks/{id}/handback", {
    async onMutate() {
      await arrived(id);
      const left = unadded(id);
      if (left.get().trim()) await say(id, left.get());
      left.set("");
    },
    onSuccess: () => refresh("/api/tasks/{id}/status").then(() => navigate(`/tasks/${id}/skill`)),
  });
  const body = { point: "current", note: "" } as const;
  return (
    <Group gap="xs">
      <Button loading={finish.isPending} onClick={() => finish.mutate({ params: { path: { id } }, body })}>
        {t.finish}
      </Button>
      {onNotes && (
        <Button variant="default" onClick={onNotes}>
          {t.notes}
        </Button>
      )}
      <Stopping id={id} />
    </Group>
  );
}
