import { type FormEvent, type MouseEvent, type TouchEvent, useRef } from "react";
import type { Schemas } from "../api/client";
import { words } from "../words/language";
import { chord, type Gesture } from "./gestures";
import css from "./Screen.module.css";

const t = words({
  picture: ["What the task's screen shows", "任务屏幕上的内容"],
  keyboard: ["Type on the task's screen. Shift+Escape leaves it", "在任务屏幕上输入，按 Shift+Escape 退出"],
});
const BUTTONS = ["left", "middle", "right"] as const;

type Spot = { clientX: number; clientY: number };
const at = ({ clientX, clientY }: Spot) => ({ clientX, clientY });

type Props = { frame: Schemas["Frame"]; live: boolean; onGesture?: (gesture: Gesture) => void };

/** With `onGesture`, the person's mouse and keyboard work in it. */
export function Picture({ frame, live, onGesture: send }: Props) {
  const keyboard = useRef<HTMLTextAreaElement>(null);
  const point = ({ currentTarget, clientX, clientY }: Spot & { currentTarget: Element }) => {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    return { x: ((clientX - left) / width) * frame.width, y: ((clientY - top) / height) * frame.height };
  };
  const pointer = (does: "move" | "down" | "up") => (event: MouseEvent) => {
    if (!send) return;
    event.preventDefault();
    if (does === "down") keyboard.current?.focus({ preventScroll: true });
    const [button, clicks] = [BUTTONS[event.button] ?? "left", Math.max(event.detail, 1)];
    send({ kind: "pointer", does, ...point(event), button, clicks });
  };
  const finger = useRef({ clientX: 0, clientY: 0 });
  const swipe = ({ currentTarget, touches }: TouchEvent) => {
    const [touch, from] = [touches[0], finger.current];
    if (!touch || touches.length > 1) return;
    finger.current = touch;
    const [was, now] = [point({ ...at(from), currentTarget }), point({ ...at(touch), currentTarget })];
    send?.({ kind: "wheel", ...now, right: was.x - now.x, down: was.y - now.y });
  };
  const typed = ({ currentTarget, nativeEvent }: FormEvent<HTMLTextAreaElement>) => {
    if ((nativeEvent as InputEvent).isComposing || !currentTarget.value) return;
    send?.({ kind: "typing", text: currentTarget.value });
    currentTarget.value = "";
  };
  return (
    <div className={css.picture} data-lent={send ? true : undefined} data-stale={!live || undefined}>
      <img
        alt={t.picture}
        src={`data:image/jpeg;base64,${frame.jpeg}`}
        draggable={false}
        onMouseDown={pointer("down")}
        onMouseUp={pointer("up")}
        onMouseMove={pointer("move")}
        onTouchStart={({ touches }) => {
          finger.current = touches[0] ?? finger.current;
        }}
        onTouchMove={swipe}
        onContextMenu={(event) => send && event.preventDefault()}
        onWheel={(event) =>
          send?.({ kind: "wheel", ...point(event), right: event.deltaX, down: event.deltaY })
        }
      />
      {send && (
        <textarea
          ref={keyboard}
          aria-label={t.keyboard}
          autoCapitalize="off"
          autoComplete="off"
          spellCheck={false}
          onInput={typed}
          onCompositionEnd={typed}
          onKeyDown={(event) => {
            // The app's own shortcuts are not meant.
            event.stopPropagation();
            const keys = chord(event);
            if (!keys) return;
            event.preventDefault();
            if (keys === "Shift+Escape") event.currentTarget.blur();
            else send({ kind: "keys", chord: keys });
          }}
        />
      )}
    </div>
  );
}
