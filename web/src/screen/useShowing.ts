import { useState } from "react";
import type { Schemas } from "../api/client";

/** The screen shows by itself for a takeover, and where there is room also while the task works on it. */
export function useShowing(task: Schemas["Status"] | undefined) {
  const lent = task?.waiting === "takeover";
  const [chosen, choose] = useState<{ watch: boolean; lent: boolean }>();
  const [worked, setWorked] = useState(false);
  if (task?.screen && task.in_turn && !worked) setWorked(true);
  const overruled = lent && !chosen?.lent;
  const watching = (roomy: boolean) =>
    Boolean(task?.screen) && (overruled || (chosen?.watch ?? (roomy && worked)));
  return [watching, (watch: boolean) => choose({ watch, lent })] as const;
}
