import { Menu } from "@mantine/core";
import { ListFilter } from "lucide-react";
import { Choice, PickerButton } from "../composer/choosing";
import { words } from "../words/language";
import { expertName, useExperts } from "./experts";

const t = words({
  what: ["Show the tasks of", "按专家筛选任务"],
  all: ["All experts", "全部专家"],
});

type Props = { chosen?: string; onChoose: (expert?: string) => void };

export function ExpertFilter({ chosen, onChoose }: Props) {
  const { data: experts = [] } = useExperts();
  if (experts.length < 2 && !chosen) return null;
  return (
    <Menu position="bottom-start" width={240}>
      <Menu.Target>
        <PickerButton what={t.what} icon={ListFilter} mt={4} maw="100%" c={chosen ? "var(--good)" : "dimmed"}>
          {chosen ? expertName(chosen) : t.all}
        </PickerButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Choice title={t.all} chosen={!chosen} onClick={() => onChoose()} />
        {experts.map(({ name }) => (
          <Choice
            key={name}
            title={expertName(name)}
            chosen={name === chosen}
            onClick={() => onChoose(name)}
          />
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
