import { EventSource } from "eventsource";
import { signedFetch } from "./client";

/** Server-sent events. After a drop it connects again by itself, from the last event's number. */
export function openStream(path: string) {
  return new EventSource(path, {
    fetch: (url, { signal, headers }) => signedFetch(url, { signal: signal as AbortSignal, headers }),
  });
}
