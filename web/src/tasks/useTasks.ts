import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import { useChanges } from "../api/changes";
import { api, type Schemas } from "../api/client";

export type Task = Schemas["TaskSummary"];
export type Among = "current" | "archived" | "waiting";

/** The pages that have been loaded. One caller of `useLiveTasks` keeps them fresh for all. */
export function useTasks(among: Among, expert?: string) {
  const query = useInfiniteQuery({
    queryKey: ["get", "/api/tasks", "pages", among, expert],
    queryFn: async ({ pageParam: cursor, signal }) =>
      (await api.GET("/api/tasks", { params: { query: { among, cursor, expert } }, signal })).data,
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page?.next,
    staleTime: 1000,
    gcTime: 0,
  });
  const pages = query.data?.pages;
  // A task that moves between the fetching of two pages can be on both.
  const tasks = useMemo(
    () => [...new Map(pages?.flatMap((page) => page?.tasks ?? []).map((task) => [task.id, task])).values()],
    [pages],
  );
  return { query, tasks, total: pages?.[0]?.total ?? 0 };
}

export function useLiveTasks(among: Among, expert?: string) {
  const list = useTasks(among, expert);
  const { isFetching, refetch } = list.query;
  const [behind, setBehind] = useState(false);
  useChanges(() => setBehind(true));
  // To fetch at each change would cancel the fetch before it, so a long list would never arrive.
  useEffect(() => {
    if (!behind || isFetching) return;
    setBehind(false);
    void refetch();
  }, [behind, isFetching, refetch]);
  return list;
}
