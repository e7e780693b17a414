import { Box, Button } from "@mantine/core";
import { CircleDot } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { Notice } from "../look/Notice";
import { words } from "../words/language";

const t = words({
  ended: ["The recording has ended.", "录制已结束。"],
  empty: ["No step was recorded.", "没有录下任何步骤。"],
  review: ["Review the skill", "审阅技能"],
  again: ["Record again", "重新录制"],
});

/** In place of the input, on the page of a demonstration. */
export function Ended({ task: { id, state, repeatable } }: { task: Schemas["Status"] }) {
  if (!["completed", "failed", "cancelled"].includes(state)) return null;
  const actions = (
    <>
      {repeatable && (
        <Button component={Link} href={`/tasks/${id}/skill`} size="xs">
          {t.review}
        </Button>
      )}
      <Button component={Link} href="/record?again" size="xs" variant="default">
        {t.again}
      </Button>
    </>
  );
  return (
    <Box w="100%" maw="calc(var(--column) + 2rem)" mx="auto" p="md">
      <Notice icon={CircleDot} actions={actions}>
        {repeatable ? t.ended : t.empty}
      </Notice>
    </Box>
  );
}
