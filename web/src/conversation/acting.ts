import { useMutation, useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import { api } from "../api/client";
import { refresh } from "../api/queries";
import type { Feed } from "./feed";

export const TheFeed = createContext<Feed | null>(null);
export const useFeed = () => use(TheFeed) as Feed;

type Params = { path: { id: string } };

/** Why a yes to that request would not count from this device. */
export function useObjection(request: number) {
  const params = { path: { id: useFeed().id } };
  return useQuery({
    queryKey: ["objection", params, request],
    queryFn: async () => (await api.GET("/api/tasks/{id}/approve", { params })).data?.reason,
    refetchInterval: ({ state }) => Boolean(state.data) && 5000,
  }).data;
}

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
