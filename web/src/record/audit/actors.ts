import type { Schemas } from "../../api/client";
import { useDevices } from "../../devices/useDevices";
import { words } from "../../words/language";

const t = words({
  model: [(name: string) => `The model ${name}`, (name: string) => `模型 ${name}`],
  token: [(name: string) => `the API token ${name}`, (name: string) => ` API 令牌 ${name}`],
  through: [
    (name: string, channel: string) => `${name}, through ${channel}`,
    (name: string, channel: string) => `${name}（通过${channel}）`,
  ],
  private: [
    (device: string, id: string) => `${device}, private desktop ${id}`,
    (device: string, id: string) => `${device}，私有桌面 ${id}`,
  ],
  place: [
    (device: string, session: string) => `${device}, session ${session}`,
    (device: string, session: string) => `${device}，会话 ${session}`,
  ],
});
const channels: Record<string, string | undefined> = words({
  app: ["the app", "应用"],
  phone: ["a phone", "手机"],
  terminal: ["the terminal", "终端"],
  editor: ["an editor", "编辑器"],
  python: ["Python", " Python"],
});

export function useWho() {
  const devices = useDevices().data?.devices;
  return (actor: Schemas["Actor"]) => who(actor, devices?.find(({ id }) => id === actor.device)?.name);
}

function who({ kind, name, channel, token }: Schemas["Actor"], device?: string) {
  if (kind !== "user") return kind === "model" ? t.model(name) : "Deskhand";
  if (token) return t.through(name, t.token(token));
  if (device) return t.through(name, device);
  return channel ? t.through(name, channels[channel] ?? channel) : name;
}

export function where({ device, session }: Schemas["Binding"]) {
  const id = /^private desktop (\w+)$/.exec(session)?.[1];
  return id ? t.private(device, id) : t.place(device, session);
}
