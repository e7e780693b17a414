import {
  AppWindow,
  Boxes,
  Brain,
  Globe,
  HardDrive,
  KeyRound,
  Mail,
  MessagesSquare,
  Mic,
  Network,
  Plug,
  ShieldCheck,
  SlidersHorizontal,
  Smartphone,
  Sparkles,
  Stethoscope,
  UsersRound,
} from "lucide-react";
import { lazy } from "react";
import { useConfined } from "../organisation/useConfined";
import { Sections } from "../shell/Sections";
import { words } from "../words/language";

const t = words({
  title: ["Settings", "设置"],
  general: ["General", "通用"],
  models: ["Models and keys", "模型与密钥"],
  rules: ["Rules and grants", "规则与授权"],
  experts: ["Experts", "专家"],
  skills: ["Skills", "技能"],
  connectors: ["Connectors", "连接器"],
  credentials: ["Credentials", "凭据"],
  memory: ["Memory", "记忆"],
  search: ["Web search", "网页搜索"],
  speech: ["Speech", "语音"],
  browser: ["Browser", "浏览器"],
  mail: ["Mail and calendar", "邮件与日历"],
  channels: ["Chat apps", "聊天软件"],
  computers: ["Computers", "电脑"],
  devices: ["Devices", "设备"],
  storage: ["Storage", "存储"],
  computer: ["This computer", "本机环境"],
});

const SECTIONS = [
  { name: "general", Icon: SlidersHorizontal, Body: lazy(() => import("./General")) },
  { name: "models", Icon: Boxes, Body: lazy(() => import("./models/Models")) },
  { name: "rules", Icon: ShieldCheck, Body: lazy(() => import("./permissions/Permissions")) },
  { name: "experts", Icon: UsersRound, Body: lazy(() => import("./experts/Experts")) },
  { name: "skills", Icon: Sparkles, Body: lazy(() => import("./skills/Skills")) },
  { name: "connectors", Icon: Plug, Body: lazy(() => import("./connectors/Connectors")) },
  { name: "credentials", Icon: KeyRound, Body: lazy(() => import("./credentials/Credentials")) },
  { name: "memory", Icon: Brain, Body: lazy(() => import("./memory/Memories")) },
  { name: "search", Icon: Globe, Body: lazy(() => import("./WebSearch")) },
  { name: "speech", Icon: Mic, Body: lazy(() => import("./Speech")) },
  { name: "browser", Icon: AppWindow, Body: lazy(() => import("./Browser")) },
  { name: "mail", Icon: Mail, Body: lazy(() => import("./mail/Accounts")) },
  { name: "channels", Icon: MessagesSquare, Body: lazy(() => import("./channels/Channels")) },
  { name: "computers", Icon: Network, Body: lazy(() => import("./computers/Computers")) },
  { name: "devices", Icon: Smartphone, Body: lazy(() => import("./devices/Devices")) },
  { name: "storage", Icon: HardDrive, Body: lazy(() => import("./Storage")) },
  { name: "computer", Icon: Stethoscope, Body: lazy(() => import("./Computer")) },
] as const;

const OF_THE_SERVER = ["models", "search", "speech", "computer"];

export const settingsSections = () => SECTIONS.map((each) => ({ ...each, label: t[each.name] }));

export function Settings({ section }: { section?: string }) {
  const confined = useConfined();
  const sections = settingsSections().filter(({ name }) => !confined || !OF_THE_SERVER.includes(name));
  return <Sections title={t.title} base="/settings" sections={sections} chosen={section} />;
}
