import { Menu, Text } from "@mantine/core";
import { Settings2, UserRound } from "lucide-react";
import { useLocation } from "wouter";
import { Choice } from "../composer/choosing";
import { words } from "../words/language";
import { ASSISTANT, itself, useExperts } from "./experts";

const t = words({
  experts: ["Experts", "专家"],
  manage: ["Manage experts", "管理专家"],
});

type Props = { chosen: string; locked: boolean; onChoose: (expert: string) => void };

/** The items of a menu. With none of them chosen, the assistant does the job. */
export function ExpertChoices({ chosen, locked, onChoose }: Props) {
  const experts = useExperts().data?.filter(({ name }) => name !== ASSISTANT) ?? [];
  const [, navigate] = useLocation();
  return (
    <>
      {experts.length > 0 && <Menu.Label>{t.experts}</Menu.Label>}
      {experts.map(({ name, description, account }) => (
        <Choice
          key={name}
          icon={UserRound}
          title={name}
          note={
            <Text span inherit lineClamp={1}>
              {[account && itself(), description].filter(Boolean).join(" · ")}
            </Text>
          }
          chosen={name === chosen}
          disabled={locked}
          onClick={() => onChoose(name === chosen ? ASSISTANT : name)}
        />
      ))}
      <Choice icon={Settings2} title={t.manage} onClick={() => navigate("/settings/experts")} />
    </>
  );
}
