import { ActionIcon, Button, Tooltip } from "@mantine/core";
import { ArrowUp, Square } from "lucide-react";
import { words } from "../words/language";

const t = words({
  send: ["Send", "发送"],
  interject: ["Interject", "插话"],
  interjects: ["Interject: it is read at the next step (Enter)", "插话：下一步开始前读到（Enter）"],
  interrupt: ["Interrupt", "打断"],
  interrupts: [
    "Cancel the running step, and go on with this message (Ctrl/⌘+Enter)",
    "取消当前步骤，按这条消息继续（Ctrl/⌘+Enter）",
  ],
  stop: ["Stop", "停止"],
});

type Props = {
  running: boolean;
  written: boolean;
  sending: boolean;
  onSend?: () => void;
  onInterrupt?: () => void;
  onStop?: () => void;
};

export function Actions({ running, written, sending, onSend, onInterrupt, onStop }: Props) {
  return (
    <>
      {onInterrupt && written && (
        <Tooltip label={t.interrupts} multiline maw={260}>
          <Button
            variant="default"
            size="xs"
            h={34}
            radius="xl"
            flex="none"
            disabled={sending}
            onClick={onInterrupt}
          >
            {t.interrupt}
          </Button>
        </Tooltip>
      )}
      {onStop && (
        <Tooltip label={t.stop}>
          <ActionIcon variant="default" size="lg" radius="xl" aria-label={t.stop} onClick={onStop}>
            <Square size={12} fill="currentColor" />
          </ActionIcon>
        </Tooltip>
      )}
      {onSend && (written || !onStop) && (
        <Tooltip label={t.interjects} disabled={!running}>
          <ActionIcon
            variant="filled"
            color="pine"
            size="lg"
            radius="xl"
            aria-label={running ? t.interject : t.send}
            disabled={!written}
            loading={sending}
            onClick={onSend}
          >
            <ArrowUp size={18} />
          </ActionIcon>
        </Tooltip>
      )}
    </>
  );
}
