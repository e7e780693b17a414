import { Stack } from "@mantine/core";
import type { ReactNode } from "react";
import css from "./Page.module.css";
import { TopBar } from "./TopBar";

export function Page({ top, children }: { top: ReactNode; children: ReactNode }) {
  return (
    <>
      <TopBar>{top}</TopBar>
      <div className={css.page}>
        <Stack maw="46rem" mx="auto" gap="lg">
          {children}
        </Stack>
      </div>
    </>
  );
}
