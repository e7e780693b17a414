import { Button } from "@mantine/core";
import { Link } from "wouter";
import { $api } from "../api/client";
import { Notice } from "../look/Notice";
import { useConfined } from "../organisation/useConfined";
import { words } from "../words/language";

const t = words({
  unready: [
    "Transcription is not set up. What you record is kept until it is.",
    "尚未设置语音转写。录下的声音会保留，设置好后再转写。",
  ],
  sent: [
    (address: string) => `The sound is sent to ${address} to be transcribed.`,
    (address: string) => `声音会发送到 ${address} 进行转写。`,
  ],
  setUp: ["Set it up", "去设置"],
});

export function Unready() {
  const { data } = $api.useQuery("get", "/api/speech");
  const confined = useConfined();
  if (data?.service_url && !data.problem) return <Notice>{t.sent(data.service_url)}</Notice>;
  const action = (
    <Button size="xs" variant="default" component={Link} href="/settings/speech">
      {t.setUp}
    </Button>
  );
  return data?.problem ? (
    <Notice tone="warn" actions={!confined && action}>
      {t.unready}
    </Notice>
  ) : null;
}
