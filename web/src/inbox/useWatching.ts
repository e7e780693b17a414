import { useEffect, useSyncExternalStore } from "react";
import { openStream } from "../api/stream";

const EVENTS = ["focus", "blur", "visibilitychange"];

function subscribe(changed: () => void) {
  for (const name of EVENTS) addEventListener(name, changed);
  return () => {
    for (const name of EVENTS) removeEventListener(name, changed);
  };
}

/** Tells the server for as long as this task is in front of the user, who then needs no notice of it. */
export function useWatching(id: string | undefined) {
  const looking = useSyncExternalStore(subscribe, () => !document.hidden && document.hasFocus());
  useEffect(() => {
    if (!id || !looking) return;
    const stream = openStream(`/api/tasks/${id}/watching`);
    return () => stream.close();
  }, [id, looking]);
}
