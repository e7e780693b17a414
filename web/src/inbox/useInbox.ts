import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useRefetchOnChanges } from "../api/changes";
import { api } from "../api/client";
import { complain, refresh } from "../api/queries";
import { language } from "../words/language";

export function useInbox() {
  const query = useInfiniteQuery({
    queryKey: ["get", "/api/notices"],
    queryFn: async ({ pageParam: before, signal }) =>
      (await api.GET("/api/notices", { params: { query: { before } }, signal })).data,
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page?.next,
    // `KeepInbox` fetches it at each change.
    staleTime: Number.POSITIVE_INFINITY,
  });
  const first = query.data?.pages[0];
  const notices = query.data?.pages.flatMap((page) => page?.notices ?? []);
  return { query, notices, unread: first?.unread ?? 0, problem: first?.problem };
}

export function markRead(first: number, last: number) {
  api.POST("/api/notices/read", { body: { first, last } }).then(() => refresh("/api/notices"), complain);
}

/** Keeps the inbox fresh, and has notifications follow the app's language. */
export function KeepInbox() {
  useRefetchOnChanges(useInbox().query);
  const spoken = language.use();
  useEffect(() => {
    api.PUT("/api/notices/language", { body: { language: spoken } }).catch(() => {});
  }, [spoken]);
  return null;
}
