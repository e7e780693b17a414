import { Anchor, Text } from "@mantine/core";
import { Mic } from "lucide-react";
import { Link } from "wouter";
import { Panel } from "../conversation/parts";
import { words } from "../words/language";

const t = words({
  waits: ["Waiting for the recording", "正在等待录音"],
  waited: ["Waited for the recording", "曾等待录音"],
  onward: [
    "The task goes on by itself when the recording has ended and is transcribed. Until then it calls no model.",
    "录音结束并转写完成后，任务会自动继续。在此之前不会调用模型。",
  ],
  transcript: ["Transcript", "转写稿"],
});

export function Meeting({ id, open }: { id: string; open: boolean }) {
  const link = (
    <Anchor component={Link} href={`/recordings/${id}`} inherit>
      {t.transcript}
    </Anchor>
  );
  return (
    <Panel icon={Mic} title={open ? t.waits : t.waited} aside={link}>
      {open && <Text size="sm">{t.onward}</Text>}
    </Panel>
  );
}
