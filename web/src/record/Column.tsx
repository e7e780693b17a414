import { Button, Center, Group, Loader, Text } from "@mantine/core";
import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { common } from "../words/common";
import { explain } from "../words/explain";
import css from "./Column.module.css";

export function Column({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <section className={css.scroller} aria-label={label} tabIndex={0}>
      <div className={css.column}>{children}</div>
    </section>
  );
}

type NoticeProps = {
  icon: LucideIcon;
  title: string;
  tone?: "good" | "warn" | "bad";
  actions?: ReactNode;
  corner?: ReactNode;
  children?: ReactNode;
};

export function Notice({ icon: Icon, title, tone, actions, corner, children }: NoticeProps) {
  return (
    <div className={css.notice} data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <Icon size={18} />
      <Group flex={1} miw={0} gap="xs" align="flex-start">
        <div className={css.said}>
          <Text size="sm" fw={600}>
            {title}
          </Text>
          {children}
        </div>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {corner}
    </div>
  );
}

/** In the place of what a query has not given yet. */
export function Awaited({
  query,
}: {
  query: { error: unknown; isFetching: boolean; refetch: () => unknown };
}) {
  if (!query.error || query.isFetching) {
    return (
      <Center p="lg">
        <Loader size="sm" color="gray" role="img" aria-label={common.loading} />
      </Center>
    );
  }
  const retry = (
    <Button size="xs" variant="default" onClick={() => query.refetch()}>
      {common.retry}
    </Button>
  );
  return <Notice icon={CircleAlert} tone="bad" title={explain(query.error)} actions={retry} />;
}

type Paged = { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => unknown };

export function More({ query, children }: { query: Paged; children: string }) {
  return (
    query.hasNextPage && (
      <Button
        variant="default"
        size="xs"
        mx="auto"
        loading={query.isFetchingNextPage}
        onClick={() => query.fetchNextPage()}
      >
        {children}
      </Button>
    )
  );
}
