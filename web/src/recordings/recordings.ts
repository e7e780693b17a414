import type { Schemas } from "../api/client";
import { refresh } from "../api/queries";
import { words } from "../words/language";

export type Recording = Schemas["RecordingView"];

export const named = words({
  recordings: ["Meetings", "会议"],
  recording: ["Recording", "正在录音"],
  transcribing: ["Transcribing", "正在转写"],
  done: ["Transcribed", "已转写"],
  failed: ["Not transcribed", "转写失败"],
  microphone: ["Microphone", "麦克风"],
  browser: ["Meeting link", "会议链接"],
  file: ["File", "文件"],
});

export const isSettled = ({ state }: Recording) => state === "done" || state === "failed";

export const refreshRecordings = () => refresh("/api/recordings", "/api/recordings/{id}");

/** As in the transcript that a task reads. */
export function clock(seconds: number) {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  return parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
}
