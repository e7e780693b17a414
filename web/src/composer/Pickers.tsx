import { Menu } from "@mantine/core";
import { AppWindow, Eye, Image, ListTree, Settings2, Shield, ShieldAlert } from "lucide-react";
import { useLocation } from "wouter";
import { $api } from "../api/client";
import { useConfined } from "../organisation/useConfined";
import { useBounds } from "../policy/useBounds";
import { accessLevels } from "../words/common";
import { explain } from "../words/explain";
import { brief } from "../words/figures";
import { words } from "../words/language";
import { Choice, Locked, PickerButton } from "./choosing";
import type { Setup } from "./draft";

const t = words({
  access: ["Access", "权限"],
  usual: ["Workspace access", "工作区权限"],
  read_only: ["Reads and answers. Changes nothing.", "只读取和回答，不做任何改动。"],
  workspace: [
    "Changes files in the workspace, which you can undo. Asks for anything else.",
    "可修改工作区内的文件，改动可撤销。其他操作会先问你。",
  ],
  full: [
    "Any file, site or command, without asking. High risk is still confirmed.",
    "可直接使用任何文件、网站和命令。高风险操作仍需你确认。",
  ],
  fullHere: [
    "Any of your files, and any site or command, without asking. High risk is still confirmed.",
    "可直接使用你的任何文件，以及任何网站和命令。高风险操作仍需你确认。",
  ],
  noneOffered: [
    "This server has no model yet. Tell its operator.",
    "此服务器还没有可用的模型，请联系运维人员。",
  ],
  screen: ["Screen only", "仅限屏幕操作"],
  screenAbout: [
    "The browser and programs' windows, with no commands or file tools.",
    "只用浏览器和程序窗口，不能运行命令或使用文件工具。",
  ],
  toPhone: ["Besides text, a phone may see", "除文字外，手机还可以看到"],
  controls: ["Windows' and pages' controls", "窗口和网页的控件"],
  screenshots: ["Controls and screenshots", "控件和截图"],
  readsOnly: ["Ask and Plan only read, whatever is chosen here.", "问答和计划模式只读，不受此处选择的影响。"],
  model: ["Model", "模型"],
  none: ["No model", "未选模型"],
  window: [(size: string) => `${size} tokens`, (size: string) => `上下文 ${size}`],
  vision: ["sees images", "可识图"],
  manage: ["Manage models", "管理模型"],
});
const ICONS = { read_only: Eye, workspace: Shield, full: ShieldAlert };

type Props = { setup: Setup; locked: boolean; onChoose: (choice: Partial<Setup>) => void };

export function AccessPicker({ setup, locked, onChoose }: Props) {
  const { mode, screen_only, to_phone } = setup;
  const { levels, lowered } = useBounds(setup.expert);
  const access = lowered(setup.access);
  const confined = useConfined();
  return (
    <Menu position="top-start" width={320}>
      <Menu.Target>
        <PickerButton
          what={t.access}
          icon={screen_only ? AppWindow : ICONS[access]}
          flex="none"
          c={access === "full" ? "var(--warn)" : "dimmed"}
        >
          {screen_only ? t.screen : access === "workspace" ? t.usual : accessLevels[access]}
        </PickerButton>
      </Menu.Target>
      <Menu.Dropdown>
        {locked && <Locked />}
        {levels.map((level) => (
          <Choice
            key={level}
            icon={ICONS[level]}
            title={accessLevels[level]}
            note={confined && level === "full" ? t.fullHere : t[level]}
            chosen={level === access}
            disabled={locked}
            onClick={() => onChoose({ access: level })}
          />
        ))}
        <Menu.Divider />
        <Choice
          icon={AppWindow}
          title={t.screen}
          note={t.screenAbout}
          chosen={screen_only}
          disabled={locked}
          onClick={() => onChoose({ screen_only: !screen_only })}
        />
        <Menu.Divider />
        <Menu.Label>{t.toPhone}</Menu.Label>
        {(["controls", "screenshots"] as const).map((detail) => (
          <Choice
            key={detail}
            icon={detail === "controls" ? ListTree : Image}
            title={t[detail]}
            chosen={detail === to_phone}
            disabled={locked}
            onClick={() => onChoose({ to_phone: detail === to_phone ? "text" : detail })}
          />
        ))}
        {mode !== "agent" && <Menu.Label fw={400}>{t.readsOnly}</Menu.Label>}
      </Menu.Dropdown>
    </Menu>
  );
}

export const useModels = () => $api.useQuery("get", "/api/models");

export function ModelPicker({ setup: { model }, locked, onChoose }: Props) {
  const { data, error } = useModels();
  const confined = useConfined();
  const [, navigate] = useLocation();
  return (
    <Menu position="top-end" width={300}>
      <Menu.Target>
        <PickerButton what={t.model}>
          {model.slice(model.indexOf(":") + 1) || (data ? t.none : "…")}
        </PickerButton>
      </Menu.Target>
      <Menu.Dropdown>
        {locked && <Locked />}
        {error ? <Menu.Label>{explain(error)}</Menu.Label> : null}
        {data?.models.map(({ id, name, provider, window, vision }) => (
          <Choice
            key={id}
            title={name}
            note={[provider, t.window(brief(window)), vision && t.vision].filter(Boolean).join(" · ")}
            chosen={id === model}
            disabled={locked}
            onClick={() => onChoose({ model: id })}
          />
        ))}
        {!confined ? (
          <>
            <Menu.Divider />
            <Choice icon={Settings2} title={t.manage} onClick={() => navigate("/settings/models")} />
          </>
        ) : (
          data?.models.length === 0 && <Menu.Label>{t.noneOffered}</Menu.Label>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
