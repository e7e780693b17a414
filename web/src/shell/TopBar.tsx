import { ActionIcon, Group } from "@mantine/core";
import { PanelLeft } from "lucide-react";
import type { ReactNode } from "react";
import { words } from "../words/language";
import { useSide } from "./side";

const t = words({ show: ["Show the sidebar", "展开侧边栏"] });

/** The top of every screen. It holds the way back to a folded sidebar. */
export function TopBar({ children }: { children?: ReactNode }) {
  const side = useSide();
  return (
    <Group h={52} px="md" gap="xs" wrap="nowrap" flex="none">
      {!side.shown && (
        <ActionIcon size="lg" aria-label={t.show} onClick={side.toggle}>
          <PanelLeft size={18} />
        </ActionIcon>
      )}
      {children}
    </Group>
  );
}
