import { Box, Button } from "@mantine/core";
import { CornerLeftUp, Network } from "lucide-react";
import { Link } from "wouter";
import { Notice } from "../look/Notice";
import { words } from "../words/language";
import { useTask } from "./useTask";

const t = words({
  part: [
    (title: string) => `This is a part of “${title}”. Answer it and steer it there.`,
    (title: string) => `这是“${title}”的子任务。请在那里回答和指挥。`,
  ],
  back: ["Go to the parent task", "前往上级任务"],
});

/** In place of the input, on the page of a child. */
export function PartOf({ parent }: { parent: string }) {
  const back = (
    <Button
      component={Link}
      href={`/tasks/${parent}`}
      size="xs"
      variant="default"
      leftSection={<CornerLeftUp size={14} />}
    >
      {t.back}
    </Button>
  );
  return (
    <Box w="100%" maw="calc(var(--column) + 2rem)" mx="auto" p="md">
      <Notice icon={Network} actions={back}>
        {t.part(useTask(parent).data?.title ?? "…")}
      </Notice>
    </Box>
  );
}
