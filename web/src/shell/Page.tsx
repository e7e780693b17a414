import { Stack } from "@mantine/core";
import type { ReactNode } from "react";
import css from "./Page.module.css";
import { TopBar } from "./TopBar";

export function Page({ top, children }: { top: ReactNode; children: ReactNode }) {
  return (
    <>
      <TopBar>{top}</TopBar>
      <Column>{children}</Column>
    </>
  );
}

export function Column({ gap = "lg", children }: { gap?: string; children: ReactNode }) {
  return (
    <div className={css.page}>
      <Stack maw="46rem" mx="auto" gap={gap}>
        {children}
      </Stack>
    </div>
  );
}
