import { Button } from "@mantine/core";
import { WandSparkles } from "lucide-react";
import { useLocation } from "wouter";
import { Action } from "../preview/FileActions";
import { showing } from "./words";

export function MakeSkill({ id, narrow }: { id: string; narrow: boolean }) {
  const [, navigate] = useLocation();
  const review = () => navigate(`/tasks/${id}/skill`);
  return narrow ? (
    <Action label={showing.make} onClick={review}>
      <WandSparkles size={18} />
    </Action>
  ) : (
    <Button variant="default" size="xs" flex="none" leftSection={<WandSparkles size={14} />} onClick={review}>
      {showing.make}
    </Button>
  );
}
