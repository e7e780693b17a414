import { Center, Group, Loader, Text, Title } from "@mantine/core";
import { CircleDot, Globe, Monitor, X, ZoomIn, ZoomOut } from "lucide-react";
import { useMemo, useState } from "react";
import { $api, type Schemas } from "../api/client";
import { useOnAPhone } from "../devices/useDevices";
import { Notice } from "../look/Notice";
import { Action } from "../preview/FileActions";
import panel from "../preview/Preview.module.css";
import { Finishing } from "../showing/Finishing";
import { common } from "../words/common";
import { explain } from "../words/explain";
import { words } from "../words/language";
import { Stopping, TakingOver } from "./Buttons";
import { sender } from "./gestures";
import { HandBack } from "./HandBack";
import { Picture } from "./Picture";
import { Prompt } from "./Prompt";
import css from "./Screen.module.css";
import { useFrames } from "./useFrames";

const t = words({
  screen: ["Screen", "屏幕"],
  close: ["Close the screen", "关闭屏幕"],
  enlarge: ["Actual size", "实际大小"],
  fit: ["Fit to the panel", "适应面板"],
  site: ["Site", "网站"],
  live: ["Live", "实时画面"],
  yours: ["You have the mouse and keyboard", "鼠标和键盘现在由你控制"],
  recording: ["Recording. You have the mouse and keyboard", "正在录制，鼠标和键盘由你控制"],
  entered: [
    "The controls that you work and what you enter are recorded. Passwords are not.",
    "会录下你操作的控件和输入的内容，密码除外。",
  ],
  closed: [
    "There is no live picture: the screen is closed, is your own desktop, or is held by a terminal. The record has a picture of each step.",
    "没有实时画面：屏幕已关闭、是你自己的桌面，或由终端占用。每一步的画面可在记录中查看。",
  ],
  withheld: [
    "This task does not let screenshots reach a phone. Open it on a computer to see its screen.",
    "该任务未允许将截图发送到手机。请在电脑上查看它的屏幕。",
  ],
  typed: [
    "The controls that you work go on record. What you type does not.",
    "你操作过的控件会记入记录，输入的内容不会。",
  ],
});

type Props = { task: Schemas["Status"]; covering: boolean; onClose: () => void };

export function Screen({ task, covering, onClose }: Props) {
  const withheld = useOnAPhone() && task.to_phone !== "screenshots";
  const { frame, open, error } = useFrames(withheld ? null : task.id);
  const [lost, setLost] = useState<unknown>();
  const [enlarged, setEnlarged] = useState(false);
  const send = useMemo(() => sender(task.id, setLost), [task.id]);
  const lent = task.waiting === "takeover" && !task.parent;
  const live = Boolean(open && frame && !error);
  const trouble = (withheld ? undefined : error) ?? (lent ? lost : undefined);
  return (
    <div className={panel.panel}>
      <div className={panel.head}>
        {task.demonstration && lent && live ? (
          <CircleDot size={20} color="var(--bad)" />
        ) : (
          <Monitor size={20} />
        )}
        <div className={panel.title}>
          <Title order={2} size="sm">
            {frame?.title || t.screen}
          </Title>
          <Text size="xs" c="dimmed" truncate role="status">
            {live && (lent ? (task.demonstration ? t.recording : t.yours) : t.live)}
          </Text>
        </div>
        {frame && (
          <Action label={enlarged ? t.fit : t.enlarge} onClick={() => setEnlarged(!enlarged)}>
            {enlarged ? <ZoomOut size={18} /> : <ZoomIn size={18} />}
          </Action>
        )}
        <Action label={t.close} onClick={onClose}>
          <X size={18} />
        </Action>
      </div>
      <div className={css.stage}>
        {trouble !== undefined && <Notice tone="bad" title={explain(trouble)} />}
        {withheld && <Notice>{t.withheld}</Notice>}
        {open === false && <Notice>{t.closed}</Notice>}
        {lent && <Reason id={task.id} />}
        {frame?.site && (
          <Text size="sm" className={css.site}>
            <Globe size={14} role="img" aria-label={t.site} aria-hidden={false} /> {frame.site}
          </Text>
        )}
        {frame && (
          <Picture
            frame={frame}
            live={live}
            enlarged={enlarged}
            onGesture={lent && live ? send : undefined}
          />
        )}
        {frame?.prompt && <Prompt prompt={frame.prompt} send={lent && live ? send : undefined} />}
        {open === undefined && !error && !withheld && (
          <Center p="xl">
            <Loader size="sm" color="gray" role="img" aria-label={common.loading} />
          </Center>
        )}
        {lent && live && (
          <Text size="xs" c="dimmed">
            {task.demonstration ? t.entered : t.typed}
          </Text>
        )}
        {lent &&
          (task.demonstration ? (
            <Finishing id={task.id} onNotes={covering ? onClose : undefined} />
          ) : (
            <HandBack id={task.id} />
          ))}
        {!lent && !task.parent && !task.demonstration && (
          <Group gap="xs" justify="center">
            {!task.as_itself && <TakingOver id={task.id} />}
            {task.in_turn && <Stopping id={task.id} />}
          </Group>
        )}
      </div>
    </div>
  );
}

/** On a narrow window the screen covers the card that says what the agent asks for. */
function Reason({ id }: { id: string }) {
  const { data } = $api.useQuery("get", "/api/tasks/{id}", { params: { path: { id } } }, { gcTime: 0 });
  const reason = data?.waiting?.reason;
  return typeof reason === "string" && reason && <Notice>{reason}</Notice>;
}
