import { Button, type ButtonProps, type ElementProps, Menu, Text } from "@mantine/core";
import { Check, ChevronDown, Lock, type LucideIcon } from "lucide-react";
import type { ReactNode, Ref } from "react";
import { words } from "../words/language";
import css from "./Composer.module.css";

export const lock = words({
  reason: [
    "Expert, mode, access and model cannot change during a turn. Wait for it to end, or stop it.",
    "本轮进行中，无法更改专家、模式、权限和模型。请等它结束，或先停止。",
  ],
});

type PickerProps = ButtonProps &
  ElementProps<"button", keyof ButtonProps> & {
    ref?: Ref<HTMLButtonElement>;
    what: string;
    icon?: LucideIcon;
    children: string;
  };

/** It shows the current choice, and opens a menu of the others. */
export function PickerButton({ what, icon: Icon, children, ...rest }: PickerProps) {
  return (
    <Button
      variant="subtle"
      color="gray"
      size="compact-sm"
      c="dimmed"
      fw={400}
      classNames={{ root: css.picker, section: css.pickerSection }}
      leftSection={Icon && <Icon size={15} />}
      rightSection={<ChevronDown size={13} />}
      aria-label={`${what}: ${children}`}
      {...rest}
    >
      <span className={css.cut}>{children}</span>
    </Button>
  );
}

type ChoiceProps = {
  icon?: LucideIcon;
  title: string;
  note?: ReactNode;
  chosen?: boolean;
  disabled?: boolean;
  onClick: () => void;
};

export function Choice({ icon: Icon, title, note, chosen, ...rest }: ChoiceProps) {
  return (
    <Menu.Item
      leftSection={Icon && <Icon size={16} />}
      rightSection={chosen && <Check size={16} />}
      aria-current={chosen || undefined}
      classNames={{ itemLabel: css.choice }}
      c={rest.disabled ? "dimmed" : undefined}
      {...rest}
    >
      {title}
      <Text size="xs" c="dimmed">
        {note}
      </Text>
    </Menu.Item>
  );
}

export function Locked() {
  return (
    <Menu.Label className={css.locked}>
      <Lock size={14} />
      {lock.reason}
    </Menu.Label>
  );
}
