import { ActionIcon, Anchor, Button, Tooltip } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { Check, Mic, RotateCw, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import { accepted, api, type Schemas, signedFetch } from "../api/client";
import { complain } from "../api/queries";
import { useConfined } from "../organisation/useConfined";
import { words } from "../words/language";
import { type Capture, capture, microphone } from "./capture";

const t = words({
  dictate: ["Dictate", "语音输入"],
  finish: ["Finish dictating", "结束语音输入"],
  again: ["Transcribe it again", "重新转写"],
  discard: ["Discard the dictation", "放弃语音输入"],
  unready: ["Transcription is not set up", "尚未设置语音转写"],
  notYours: ["The operator of this server can set it up.", "需由此服务器的运维人员设置。"],
  setUp: ["Set it up to dictate", "设置后即可语音输入"],
  silent: [
    "No speech was heard. Check which microphone the browser uses.",
    "没有听到说话声。请检查浏览器使用的麦克风。",
  ],
  full: [
    "A dictation ends after 4 minutes. Start another to go on.",
    "语音输入最长 4 分钟。如需继续，请再开始一次。",
  ],
});
const MOST_SECONDS = 240;

type Stage = "idle" | "opening" | "listening" | "transcribing" | "failed";
type Take = { pieces: Int16Array<ArrayBuffer>[]; ending: AbortController; capture?: Capture };

/** A microphone button. The sound is kept until it is transcribed, so a failure can be tried again. */
export function Dictate({ onText }: { onText: (text: string) => void }) {
  const [stage, setStage] = useState<Stage>("idle");
  const [seconds, setSeconds] = useState(0);
  const current = useRef<Take>(undefined);
  const deliver = useRef(onText);
  deliver.current = onText;
  useEffect(() => () => abandon(current.current), []);

  const confined = useConfined();

  async function begin() {
    const take: Take = { pieces: [], ending: new AbortController() };
    current.current = take;
    setStage("opening");
    setSeconds(0);
    try {
      const { data } = await api.GET("/api/speech");
      if (data?.problem) {
        offerSetUp(confined);
        return setStage("idle");
      }
      take.capture = await capture(await microphone(), (piece) => {
        setSeconds(take.pieces.push(piece));
        if (take.pieces.length !== MOST_SECONDS || !take.capture) return;
        complain(t.full);
        void finish();
      });
      if (take.ending.signal.aborted) abandon(take);
      else setStage("listening");
    } catch (error) {
      complain(error);
      setStage("idle");
    }
  }

  async function finish() {
    const take = current.current;
    if (!take) return;
    setStage("transcribing");
    try {
      await stop(take);
      const text = await transcribe(take);
      if (text) deliver.current(text);
      else complain(t.silent);
      discard();
    } catch (error) {
      if (take.ending.signal.aborted) return;
      complain(error);
      setStage("failed");
    }
  }

  function discard() {
    abandon(current.current);
    current.current = undefined;
    setStage("idle");
  }

  const round = { variant: "subtle", color: "gray", size: "lg", radius: "xl" };
  const waiting = stage === "idle" || stage === "opening";
  const label = stage === "failed" ? t.again : t.finish;
  return waiting ? (
    <Tooltip label={t.dictate}>
      <ActionIcon {...round} aria-label={t.dictate} loading={stage === "opening"} onClick={begin}>
        <Mic size={18} />
      </ActionIcon>
    </Tooltip>
  ) : (
    <>
      <Tooltip label={t.discard}>
        <ActionIcon {...round} aria-label={t.discard} onClick={discard}>
          <X size={16} />
        </ActionIcon>
      </Tooltip>
      <Tooltip label={label}>
        <Button
          autoFocus
          variant="default"
          size="xs"
          h={34}
          px={10}
          radius="xl"
          flex="none"
          aria-label={label}
          loading={stage === "transcribing"}
          leftSection={stage === "failed" ? <RotateCw size={15} /> : <Mic size={15} color="var(--bad)" />}
          rightSection={stage !== "failed" && <Check size={15} />}
          onClick={finish}
        >
          {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")}
        </Button>
      </Tooltip>
    </>
  );
}

function offerSetUp(confined: boolean) {
  const id = "set up speech";
  const message = (
    <Anchor component={Link} href="/settings/speech" inherit onClick={() => notifications.hide(id)}>
      {t.setUp}
    </Anchor>
  );
  notifications.show({ id, title: t.unready, message: confined ? t.notYours : message, autoClose: 10_000 });
}

async function stop(take: Take) {
  const running = take.capture;
  take.capture = undefined;
  await running?.stop();
}

function abandon(take?: Take) {
  take?.ending.abort();
  if (take) void stop(take);
}

async function transcribe({ pieces, ending }: Take) {
  const body = new Blob(pieces, { type: "application/octet-stream" });
  const answer = await accepted(
    await signedFetch("/api/dictation", { method: "POST", body, signal: ending.signal }),
  );
  return ((await answer.json()) as Schemas["Dictated"]).text;
}
