import { Anchor, Button, Switch, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Plus } from "lucide-react";
import { useState } from "react";
import { $api, type Schemas } from "../../api/client";
import { refresh } from "../../api/queries";
import { words } from "../../words/language";
import { Dialog, Empty, Loaded, Panel, Row, Tag } from "../parts";
import { AddSkills } from "./AddSkills";
import { SkillDetails, whyUnused } from "./SkillDetails";
import { origins } from "./words";

type Skill = Schemas["SkillView"];

const t = words({
  about: ["Instructions that the model loads when a job calls for them.", "模型会在需要时加载这些做事方法。"],
  add: ["Add a skill", "添加技能"],
  none: ["You have added none yet.", "还没有添加技能。"],
  noneHere: ["This workspace has no skills of its own.", "这个工作区没有自己的技能。"],
  use: [(name: string) => `Use ${name}`, (name) => `启用 ${name}`],
  broken: ["Cannot load", "无法加载"],
});

export default function Skills() {
  const workspace = "";
  const query = $api.useQuery("get", "/api/skills", { params: { query: { workspace } } });
  const [adding, addDialog] = useDisclosure();
  const [looking, lookDialog] = useDisclosure();
  const [shown, show] = useState<Skill>();
  function open(skill: Skill) {
    show(skill);
    lookDialog.open();
  }
  const add = (
    <Button size="xs" leftSection={<Plus size={16} />} onClick={addDialog.open}>
      {t.add}
    </Button>
  );
  return (
    <>
      <Loaded query={query}>
        {(skills) => {
          const rows = (origin: Skill["origin"], empty?: string) => {
            const some = skills.filter((skill) => skill.origin === origin);
            if (!some.length) return <Empty>{empty}</Empty>;
            return some.map((skill) => <SkillRow key={skill.folder} {...{ skill, workspace, open }} />);
          };
          return (
            <>
              <Panel title={origins.user} about={t.about} action={add}>
                {rows("user", t.none)}
              </Panel>
              <Panel title={origins.builtin}>{rows("builtin")}</Panel>
            </>
          );
        }}
      </Loaded>
      <Dialog title={t.add} opened={adding} onClose={addDialog.close}>
        <AddSkills onDone={addDialog.close} />
      </Dialog>
      <Dialog title={shown?.name} opened={looking} onClose={lookDialog.close}>
        {shown && (
          <SkillDetails key={shown.folder} skill={shown} workspace={workspace} onDone={lookDialog.close} />
        )}
      </Dialog>
    </>
  );
}

function SkillRow({
  skill,
  workspace,
  open,
}: {
  skill: Skill;
  workspace: string;
  open: (skill: Skill) => void;
}) {
  const turn = $api.useMutation("patch", "/api/skills/{name}", { onSettled: () => refresh("/api/skills") });
  const params = { path: { name: skill.name }, query: { workspace } };
  const name = (
    <>
      <Anchor component="button" inherit c="inherit" ta="left" onClick={() => open(skill)}>
        {skill.name}
      </Anchor>
      {skill.problem && <Tag tone="bad">{t.broken}</Tag>}
    </>
  );
  const about = (
    <Text inherit lineClamp={2} onClick={() => open(skill)} style={{ cursor: "pointer" }}>
      {whyUnused(skill) ?? skill.description}
    </Text>
  );
  return (
    <Row name={name} about={about}>
      {!whyUnused(skill) && (
        <Switch
          aria-label={t.use(skill.name)}
          withThumbIndicator={false}
          checked={turn.isPending ? turn.variables.body.enabled : skill.enabled}
          onChange={({ target }) => turn.mutate({ params, body: { enabled: target.checked } })}
        />
      )}
    </Row>
  );
}
