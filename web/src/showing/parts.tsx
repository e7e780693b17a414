import { Button, CloseButton, Group } from "@mantine/core";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { showing } from "./words";

export function Adding({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <Button size="xs" variant="default" leftSection={<Plus size={14} />} onClick={onClick}>
      {label}
    </Button>
  );
}

type Props = { name: string; onRemove: () => void; children: ReactNode };

export function Removable({ name, onRemove, children }: Props) {
  return (
    <Group gap="xs" px="md" py="sm" wrap="nowrap">
      <Group gap="xs" flex={1} miw={0}>
        {children}
      </Group>
      <CloseButton aria-label={showing.remove(name)} onClick={onRemove} />
    </Group>
  );
}
