import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Square } from "lucide-react";
import { useEffect } from "react";
import { Link } from "wouter";
import { useRefetchOnChanges } from "../api/changes";
import { $api } from "../api/client";
import { complain } from "../api/queries";
import { canShare } from "../sound/capture";
import { words } from "../words/language";
import { addSharedSound, goOn, stop, turnOn, useFeeding } from "./feeding";
import css from "./Recordings.module.css";
import { clock, named, type Recording } from "./recordings";
import { Transcribed } from "./Transcribed";

const t = words({
  stop: ["Stop", "停止"],
  stopRecording: ["Stop recording", "停止录音"],
  turnOn: ["Turn on the microphone", "开启麦克风"],
  share: ["Add a tab's sound", "加入标签页的声音"],
  shared: ["With shared sound", "含共享的声音"],
  silent: ["No sound is arriving", "没有收到声音"],
  mute: ["Nothing is heard. Is the microphone muted?", "听不到声音，麦克风是否已静音？"],
  unsent: [
    (n: number) => `${n} seconds are not stored yet. Keep this page open.`,
    (n: number) => `还有 ${n} 秒未保存，请保持此页面打开。`,
  ],
});

const WORRYING = 4;
const LONG_MUTE = 15;

/** On every screen, for as long as any recording is on or being transcribed. */
export function RecordingBar() {
  const query = $api.useQuery(
    "get",
    "/api/recordings",
    { params: { query: { unsettled: true } } },
    { refetchInterval: ({ state }) => Boolean(state.data?.length) && 1000 },
  );
  useRefetchOnChanges(query);
  useEffect(() => void goOn().catch(complain), []);
  return query.data?.map((each) => (
    <section key={each.id} className={css.bar} data-state={each.state} aria-label={named[each.state]}>
      <div className={css.what}>
        <strong role="status">{named[each.state]}</strong>
        {each.state === "recording" && <Time of={each} />}
        <Link href={`/recordings/${each.id}`} className={css.title}>
          {each.title}
        </Link>
      </div>
      {each.state === "recording" ? <Controls of={each} /> : <Transcribed of={each} />}
    </section>
  ));
}

function Time({ of }: { of: Recording }) {
  const feeding = useFeeding();
  return (
    <span role="timer" className={css.time}>
      {clock(feeding?.id === of.id ? feeding.seconds : of.seconds)}
    </span>
  );
}

function Controls({ of: { id, source, arriving } }: { of: Recording }) {
  const feeding = useFeeding();
  const here = feeding?.id === id ? feeding : null;
  const opening = useMutation({ mutationFn: (open: () => Promise<unknown>) => open() });
  const stopping = useMutation({ mutationFn: () => stop(id) });
  const offer = (label: string, open: () => Promise<unknown>) => (
    <Button
      size="compact-sm"
      variant="default"
      loading={opening.isPending}
      onClick={() => opening.mutate(open)}
    >
      {label}
    </Button>
  );
  return (
    <div className={css.controls}>
      {here && here.unsent >= WORRYING && <span>{t.unsent(here.unsent)}</span>}
      {here && here.mute >= LONG_MUTE && <span>{t.mute}</span>}
      {!here && !arriving && <span>{t.silent}</span>}
      {!here && !arriving && source === "microphone" && offer(t.turnOn, () => turnOn(id))}
      {here?.listening &&
        (here.shared ? <span>{t.shared}</span> : canShare() && offer(t.share, addSharedSound))}
      <Button
        size="compact-sm"
        color="red.9"
        aria-label={t.stopRecording}
        leftSection={<Square size={12} fill="currentColor" />}
        loading={stopping.isPending}
        onClick={() => stopping.mutate()}
      >
        {t.stop}
      </Button>
    </div>
  );
}
