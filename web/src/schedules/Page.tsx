import { Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { TopBar } from "../shell/TopBar";
import { useJobChanges } from "./jobs";
import css from "./Page.module.css";

export function Page({ top, children }: { top: ReactNode; children: ReactNode }) {
  useJobChanges();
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
