import { useEffect, useState } from "react";
import { api, type Schemas } from "../api/client";

const AGAIN_MS = 1500;

/** One request at a time, each answered when the screen changes, so a slow link gets fewer frames. */
export function useFrames(id: string | null) {
  const [frame, setFrame] = useState<Schemas["Frame"]>();
  const [open, setOpen] = useState<boolean>();
  const [error, setError] = useState<unknown>();
  useEffect(() => {
    if (!id) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    void (async () => {
      let after = 0;
      while (!signal.aborted) {
        const params = { path: { id }, query: { after } };
        const asked = document.hidden ? null : api.GET("/api/tasks/{id}/screen", { params, signal });
        const watched = (await asked?.catch((error) => void (signal.aborted || setError(error))))?.data;
        if (watched) {
          setError(undefined);
          setOpen(watched.open);
          if (watched.frame) setFrame(watched.frame);
        }
        // A screen that is opened anew counts from the start.
        after = watched?.frame?.number ?? 0;
        if (!watched?.open) await new Promise((done) => setTimeout(done, AGAIN_MS));
      }
    })();
    return () => leaving.abort();
  }, [id]);
  return { frame, open, error };
}
