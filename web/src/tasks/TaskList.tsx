import { Button, Skeleton, Stack, Text } from "@mantine/core";
import { useIntersection } from "@mantine/hooks";
import { useEffect, useState } from "react";
import { useRoute } from "wouter";
import { ExpertFilter } from "../experts/ExpertFilter";
import { common, states } from "../words/common";
import { explain } from "../words/explain";
import { count } from "../words/figures";
import { words } from "../words/language";
import css from "./Sidebar.module.css";
import { TaskRow } from "./TaskRow";
import { ago, period, useMinute } from "./times";
import { type Task, useLiveTasks, useTasks } from "./useTasks";

const t = words({
  pinned: ["Pinned", "已置顶"],
  archived: ["Archived tasks", "已归档任务"],
  more: ["Show more", "显示更多"],
  current: ["Your tasks will appear here.", "你的任务会显示在这里。"],
  noneOfExpert: ["This expert has no tasks here.", "这位专家在这里没有任务。"],
  noneArchived: ["No task is archived.", "还没有归档的任务。"],
});

export function TaskList({ among, onOpen }: { among: "current" | "archived"; onOpen?: () => void }) {
  const [expert, setExpert] = useState<string>();
  const { query, tasks } = useLiveTasks(among, expert);
  const waiting = useTasks("waiting");
  const [, open] = useRoute("/tasks/:id/:view?");
  useMinute();

  const above = among === "current" ? waiting.tasks : [];
  const rest = tasks.filter((task) => !above.some((each) => each.id === task.id));
  const rows = (group: Task[]) => (
    <ul>
      {group.map((task) => (
        <TaskRow
          key={task.id}
          task={task}
          when={ago(task.updated)}
          open={task.id === open?.id}
          onOpen={onOpen}
        />
      ))}
    </ul>
  );
  return (
    <div className={css.list}>
      {among === "archived" && (
        <Text size="sm" fw={600} px="xs" pt="sm">
          {t.archived}
        </Text>
      )}
      {above.length > 0 && (
        <section className={css.waiting} aria-label={states.waiting_user}>
          <h2 className={css.heading}>
            {states.waiting_user} · {count(waiting.total)}
          </h2>
          {rows(above)}
          {waiting.query.hasNextPage && <More query={waiting.query} />}
        </section>
      )}
      <ExpertFilter chosen={expert} onChoose={setExpert} />
      {[...grouped(rest)].map(([name, group]) => (
        <section key={name} aria-label={name}>
          <h2 className={css.heading}>{name}</h2>
          {rows(group)}
        </section>
      ))}
      {query.hasNextPage && <More key={query.data?.pages.length} query={query} onSight />}
      {query.isPending && (
        <Stack p="xs" pt="lg" gap="lg" role="status" aria-label={common.loading}>
          {["80%", "60%", "70%"].map((width) => (
            <Skeleton key={width} h={12} w={width} />
          ))}
        </Stack>
      )}
      {query.isLoadingError && (
        <Stack p="xs" gap="xs" align="start">
          <Text size="sm" c="dimmed" role="alert">
            {explain(query.error)}
          </Text>
          <Button size="xs" variant="default" onClick={() => query.refetch()}>
            {common.retry}
          </Button>
        </Stack>
      )}
      {query.isSuccess && tasks.length + (expert ? 0 : above.length) === 0 && (
        <Text size="sm" c="dimmed" p="xs" pt="md">
          {expert ? t.noneOfExpert : among === "current" ? t.current : t.noneArchived}
        </Text>
      )}
    </div>
  );
}

function grouped(tasks: Task[]) {
  const groups = new Map<string, Task[]>();
  for (const task of tasks) {
    const name = task.pinned ? t.pinned : period(task.updated);
    groups.set(name, [...(groups.get(name) ?? []), task]);
  }
  return groups;
}

function More({ query, onSight }: { query: ReturnType<typeof useTasks>["query"]; onSight?: boolean }) {
  const { ref, entry } = useIntersection();
  const { fetchNextPage, isFetching, isError } = query;
  const due = onSight && entry?.isIntersecting && !isFetching && !isError;
  useEffect(() => {
    if (due) void fetchNextPage();
  }, [due, fetchNextPage]);
  return (
    <Button
      ref={ref}
      fullWidth
      mt={4}
      size="xs"
      variant="subtle"
      color="gray"
      loading={query.isFetchingNextPage}
      onClick={() => fetchNextPage()}
    >
      {t.more}
    </Button>
  );
}
