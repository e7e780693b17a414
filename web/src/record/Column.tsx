import { Button, Center, Loader } from "@mantine/core";
import type { ReactNode } from "react";
import { Notice } from "../look/Notice";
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
  return <Notice tone="bad" title={explain(query.error)} actions={retry} />;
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
