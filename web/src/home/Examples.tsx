import { Skeleton, Tabs, Text, UnstyledButton } from "@mantine/core";
import { Briefcase, ChartColumn, Code, MapPinned, Sparkles } from "lucide-react";
import { $api, type Schemas } from "../api/client";
import { Notice } from "../look/Notice";
import { remembered } from "../look/remembered";
import { explain } from "../words/explain";
import { language, words } from "../words/language";
import { skillWords } from "../words/skills";
import css from "./Home.module.css";

type Example = Schemas["Example"];
type Scenario = Example["scenario"];

const t = words({
  scenarios: ["Examples", "示例"],
  office: ["Office", "办公"],
  code: ["Code", "代码"],
  data: ["Data", "数据"],
  maps: ["Maps", "地图"],
  note: [
    "Each comes with made-up files, which are copied into the workspace when you send it.",
    "每个示例都附带虚构的文件，发送时会复制到工作区。",
  ],
});
const ICONS = { office: Briefcase, code: Code, data: ChartColumn, maps: MapPinned };
const SCENARIOS = Object.keys(ICONS) as Scenario[];
const lastScenario = remembered<Scenario>("scenario", "office");

export function Examples({ onChoose }: { onChoose: (example: Example) => void }) {
  const scenario = lastScenario.use();
  const query = { language: language.get() };
  const { data, error } = $api.useQuery(
    "get",
    "/api/examples",
    { params: { query } },
    { staleTime: Infinity },
  );
  return (
    <Tabs
      unstyled
      value={scenario}
      onChange={(value) => lastScenario.set(value as Scenario)}
      classNames={{ list: css.tabs, tab: `${css.tab} mantine-focus-auto`, tabSection: css.tabIcon }}
    >
      <Tabs.List aria-label={t.scenarios}>
        {SCENARIOS.map((each) => {
          const Icon = ICONS[each];
          return (
            <Tabs.Tab key={each} value={each} leftSection={<Icon size={16} />}>
              {t[each]}
            </Tabs.Tab>
          );
        })}
      </Tabs.List>
      <Tabs.Panel value={scenario}>
        {error ? <Notice tone="bad">{explain(error)}</Notice> : null}
        <div className={css.cards}>
          {!data && !error && [1, 2, 3].map((each) => <Skeleton key={each} h={128} radius="lg" />)}
          {data
            ?.filter((example) => example.scenario === scenario)
            .map((example) => (
              <Card key={example.id} example={example} onClick={() => onChoose(example)} />
            ))}
        </div>
        <Text size="xs" c="dimmed" ta="center" mt="md">
          {t.note}
        </Text>
      </Tabs.Panel>
    </Tabs>
  );
}

function Card({ example, onClick }: { example: Example; onClick: () => void }) {
  return (
    <UnstyledButton className={css.card} onClick={onClick}>
      <Text span size="sm" fw={600}>
        {example.title}
      </Text>
      <Text span size="sm" c="dimmed" flex={1}>
        {example.summary}
      </Text>
      <span className={css.skill}>
        <Sparkles size={13} />
        {skillWords(example.skill, "").name}
      </span>
    </UnstyledButton>
  );
}
