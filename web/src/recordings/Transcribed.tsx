import { Progress } from "@mantine/core";
import { words } from "../words/language";
import css from "./Recordings.module.css";
import { clock, named, type Recording } from "./recordings";

const t = words({
  of: [(part: string, all: string) => `${part} of ${all}`, (part, all) => `${part} / ${all}`],
});

export function Transcribed({ of: { seconds, transcribed } }: { of: Recording }) {
  return (
    <div className={css.progress}>
      <Progress
        flex={1}
        value={Math.floor((100 * transcribed) / (seconds || 1))}
        aria-label={named.transcribing}
      />
      <span className={css.time}>{t.of(clock(transcribed), clock(seconds))}</span>
    </div>
  );
}
