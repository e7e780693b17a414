import { ActionIcon, Group, Indicator } from "@mantine/core";
import { PanelLeft } from "lucide-react";
import type { ReactNode } from "react";
import { useInbox } from "../inbox/useInbox";
import { useTasks } from "../tasks/useTasks";
import { words } from "../words/language";
import { useSide } from "./side";

const t = words({
  show: ["Show the sidebar", "展开侧边栏"],
  waiting: [(n: number) => ` (${n} waiting for you)`, (n) => `（${n} 个任务等你处理）`],
});

/** The top of every screen. It holds the way back to a folded sidebar. */
export function TopBar({ children }: { children?: ReactNode }) {
  const side = useSide();
  const { total } = useTasks("waiting");
  const { unread } = useInbox();
  return (
    <Group h={52} px="md" gap="xs" wrap="nowrap" flex="none">
      {!side.shown && (
        <Indicator
          disabled={!total && !unread}
          color={total ? "var(--warn)" : undefined}
          size={12}
          offset={8}
          zIndex={1}
          withBorder
          display="flex"
          styles={{ indicator: { pointerEvents: "none" } }}
        >
          <ActionIcon size="lg" aria-label={t.show + (total ? t.waiting(total) : "")} onClick={side.toggle}>
            <PanelLeft size={18} />
          </ActionIcon>
        </Indicator>
      )}
      {children}
    </Group>
  );
}
