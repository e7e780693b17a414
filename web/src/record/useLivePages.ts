import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useChanges } from "../api/changes";
import { useTask } from "../task/useTask";
import { useSource } from "./audited";

type Page = { seq: number; next: number | null };

/** Pages about a task, fetched again whenever it has got further than they have. */
export function useLivePages<P extends Page>(
  id: string,
  name: string,
  fetchPage: (from: number | undefined) => Promise<{ data?: P }>,
) {
  const query = useInfiniteQuery({
    queryKey: [name, id],
    queryFn: async ({ pageParam }) => (await fetchPage(pageParam)).data as P,
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.next,
    gcTime: 0,
  });
  const { data, isFetching, isError, refetch } = query;
  const behind = (data?.pages[0]?.seq ?? Infinity) < (useTask(id, undefined, useSource().own).data?.seq ?? 0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: an answer may itself be behind already
  useEffect(() => {
    if (behind && !isFetching && !isError) void refetch();
  }, [behind, isFetching, isError, refetch, data]);
  useChanges(() => isError && void refetch());
  return query;
}
