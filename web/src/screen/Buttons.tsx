import { Button } from "@mantine/core";
import { Hand, Monitor, Square } from "lucide-react";
import { $api, type Schemas } from "../api/client";
import { refresh } from "../api/queries";
import { Action } from "../preview/FileActions";
import { words } from "../words/language";

const t = words({
  watch: ["Show the screen", "显示屏幕"],
  takeOver: ["Take over", "接管"],
  stop: ["Stop", "停止"],
});

function useCommand(id: string, command: "takeover" | "stop") {
  const onSuccess = () => refresh("/api/tasks/{id}/status");
  const { mutate, isPending } = $api.useMutation("post", `/api/tasks/{id}/${command}`, { onSuccess });
  return { onClick: () => mutate({ params: { path: { id } } }), loading: isPending };
}

/** For the task's top bar. With no `onWatch` the screen is showing, and has its own. */
export function ScreenButtons({ task, onWatch }: { task: Schemas["Status"]; onWatch?: () => void }) {
  const { onClick } = useCommand(task.id, "takeover");
  if (!onWatch) return null;
  return (
    <>
      {task.in_turn &&
        task.waiting !== "takeover" &&
        !task.parent &&
        !task.demonstration &&
        !task.as_itself && (
          <Action label={t.takeOver} onClick={onClick}>
            <Hand size={18} />
          </Action>
        )}
      {task.screen && (
        <Action label={t.watch} onClick={onWatch}>
          <Monitor size={18} />
        </Action>
      )}
    </>
  );
}

export function TakingOver({ id }: { id: string }) {
  return (
    <Button leftSection={<Hand size={16} />} {...useCommand(id, "takeover")}>
      {t.takeOver}
    </Button>
  );
}

export function Stopping({ id }: { id: string }) {
  return (
    <Button variant="default" leftSection={<Square size={14} />} {...useCommand(id, "stop")}>
      {t.stop}
    </Button>
  );
}
