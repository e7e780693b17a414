import { useMutation } from "@tanstack/react-query";
import { createContext, use } from "react";
import { refresh } from "../api/queries";
import type { Feed } from "./feed";

export const TheFeed = createContext<Feed | null>(null);
export const useFeed = () => use(TheFeed) as Feed;

type Params = { path: { id: string } };

/** For a card's buttons. It is pending until the cards show what came of it. */
export function useAct() {
  const feed = useFeed();
  const { mutate, isPending } = useMutation({
    mutationFn: (act: (params: Params) => Promise<unknown>) => act({ path: { id: feed.id } }),
    onSettled() {
      void refresh("/api/tasks/{id}/status");
      return feed.catchUp();
    },
  });
  return { act: mutate, busy: isPending };
}
