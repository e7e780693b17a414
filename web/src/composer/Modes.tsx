import { ActionIcon, CloseButton, Menu, SegmentedControl, Tooltip } from "@mantine/core";
import {
  AtSign,
  ClipboardList,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  Paperclip,
  Plus,
  Sparkles,
  UserRound,
} from "lucide-react";
import { useRef } from "react";
import { ExpertChoices } from "../experts/ExpertChoices";
import { ASSISTANT } from "../experts/experts";
import { modes } from "../words/common";
import { size } from "../words/figures";
import { words } from "../words/language";
import { LARGEST } from "./attaching";
import css from "./Composer.module.css";
import { Choice, Locked, lock } from "./choosing";
import type { Setup } from "./draft";

const t = words({
  more: ["Add files or choose a mode", "添加文件或选择模式"],
  attach: ["Attach files", "添加文件"],
  limit: [
    (most: string) => `Copied into the workspace, up to ${most} each`,
    (most: string) => `复制到工作区，每个最大 ${most}`,
  ],
  file: ["Name a file in the workspace", "引用工作区中的文件"],
  skill: ["Use a skill", "使用技能"],
  check: ["Add a check", "添加检查"],
  ask: ["Reads and answers, and changes nothing", "只读取和回答，不做任何改动"],
  plan: ["Proposes a plan, and waits for your yes", "先提出计划，等你同意后再动手"],
  kind: ["Chat or work", "聊天或工作"],
  leave: [(mode: string) => `Leave ${mode} mode`, (mode: string) => `退出${mode}模式`],
  dismiss: [(name: string) => `Go on without ${name}`, (name: string) => `不再使用“${name}”`],
});
const ICONS = { ask: MessageCircleQuestion, plan: ClipboardList };

type Props = Pick<Setup, "mode" | "expert"> & {
  locked: boolean;
  onMode: (mode: Setup["mode"]) => void;
  onExpert: (expert: string) => void;
};
type MenuProps = Props & {
  onFiles: (files: File[]) => void;
  onBegin: (sign: "@" | "/") => void;
  onCheck?: () => void;
  /** It takes the focus, which belongs in the message and not on the button. */
  onClose: () => void;
};

export function PlusMenu(props: MenuProps) {
  const { mode, expert, locked, onMode, onExpert, onFiles, onBegin, onCheck, onClose } = props;
  const chooser = useRef<HTMLInputElement>(null);
  const chat = mode === "chat";
  return (
    <>
      <input
        ref={chooser}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          target.value = "";
        }}
      />
      <Menu position="top-start" width={340} returnFocus={false} onClose={onClose}>
        <Menu.Target>
          <ActionIcon size="lg" radius="xl" aria-label={t.more}>
            <Plus size={18} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Choice
            icon={Paperclip}
            title={t.attach}
            note={t.limit(size(LARGEST))}
            onClick={() => chooser.current?.click()}
          />
          <Choice icon={AtSign} title={t.file} disabled={chat} onClick={() => onBegin("@")} />
          <Choice icon={Sparkles} title={t.skill} disabled={chat} onClick={() => onBegin("/")} />
          <Choice icon={ListChecks} title={t.check} disabled={!onCheck} onClick={() => onCheck?.()} />
          <Menu.Divider />
          {locked && <Locked />}
          {(["ask", "plan"] as const).map((each) => (
            <Choice
              key={each}
              icon={ICONS[each]}
              title={modes[each]}
              note={t[each]}
              chosen={each === mode}
              disabled={locked}
              onClick={() => onMode(each === mode ? "agent" : each)}
            />
          ))}
          <Menu.Divider />
          <ExpertChoices chosen={expert} locked={locked} onChoose={onExpert} />
        </Menu.Dropdown>
      </Menu>
    </>
  );
}

export function ModeSwitch({ mode, expert, locked, onMode, onExpert }: Props) {
  const special = mode === "ask" || mode === "plan" ? mode : null;
  return (
    <Tooltip label={lock.reason} disabled={!locked} multiline w={260}>
      <div className={css.modes}>
        <SegmentedControl
          aria-label={t.kind}
          size="xs"
          radius="xl"
          disabled={locked}
          value={mode === "chat" ? "chat" : "agent"}
          data={(["chat", "agent"] as const).map((value) => ({ value, label: modes[value] }))}
          onChange={(value) => onMode(value === "chat" ? "chat" : "agent")}
        />
        {special && (
          <Chip
            icon={ICONS[special]}
            text={modes[mode]}
            leave={t.leave(modes[mode])}
            locked={locked}
            onLeave={() => onMode("agent")}
          />
        )}
        {expert !== ASSISTANT && (
          <Chip
            icon={UserRound}
            text={expert}
            leave={t.dismiss(expert)}
            locked={locked}
            onLeave={() => onExpert(ASSISTANT)}
          />
        )}
      </div>
    </Tooltip>
  );
}

type ChipProps = { icon: LucideIcon; text: string; leave: string; locked: boolean; onLeave: () => void };

function Chip({ icon: Icon, text, leave, locked, onLeave }: ChipProps) {
  return (
    <span className={css.mode}>
      <Icon size={14} />
      <span className={css.cut}>{text}</span>
      <CloseButton size="sm" radius="xl" c="inherit" aria-label={leave} disabled={locked} onClick={onLeave} />
    </span>
  );
}
