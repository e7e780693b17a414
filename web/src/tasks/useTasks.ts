import { useInfiniteQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { useRefetchOnChanges } from "../api/changes";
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
  useRefetchOnChanges(list.query);
  return list;
}
