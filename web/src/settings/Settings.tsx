import { Button, Menu, Title } from "@mantine/core";
import {
  AppWindow,
  Boxes,
  Brain,
  Check,
  ChevronDown,
  Globe,
  HardDrive,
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

import { lazy, Suspense } from "react";
import { Link } from "wouter";
import { TopBar } from "../shell/TopBar";
import { words } from "../words/language";
import css from "./Settings.module.css";

const t = words({
  title: ["Settings", "设置"],
  section: ["Section", "设置项"],
  general: ["General", "通用"],
  models: ["Models and keys", "模型与密钥"],
  rules: ["Rules and grants", "规则与授权"],
  experts: ["Experts", "专家"],
  skills: ["Skills", "技能"],
  connectors: ["Connectors", "连接器"],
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

export function Settings({ section }: { section?: string }) {
  const shown = SECTIONS.find(({ name }) => name === section) ?? SECTIONS[0];
  return (
    <>
      <TopBar>
        <Title order={1} size="md">
          {t.title}
        </Title>
      </TopBar>
      <div className={css.page}>
        <div className={css.layout}>
          <nav className={css.sections} aria-label={t.title}>
            {SECTIONS.map(({ name, Icon }) => (
              <Link
                key={name}
                href={`/settings/${name}`}
                className={`${css.section} mantine-focus-auto`}
                aria-current={name === shown.name ? "page" : undefined}
              >
                <Icon size={17} />
                {t[name]}
              </Link>
            ))}
          </nav>
          <SectionMenu shown={shown} />
          <div className={css.content}>
            <Suspense>
              <shown.Body />
            </Suspense>
          </div>
        </div>
      </div>
    </>
  );
}

/** Stands in for the list where that has no room beside the content. */
function SectionMenu({ shown }: { shown: (typeof SECTIONS)[number] }) {
  return (
    <Menu width="target" position="bottom-start">
      <Menu.Target>
        <Button
          variant="default"
          size="md"
          fz="sm"
          classNames={{ root: css.menu, label: css.menuLabel }}
          leftSection={<shown.Icon size={17} />}
          rightSection={<ChevronDown size={16} />}
          aria-label={`${t.section}: ${t[shown.name]}`}
        >
          {t[shown.name]}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {SECTIONS.map(({ name, Icon }) => (
          <Menu.Item
            key={name}
            component={Link}
            href={`/settings/${name}`}
            py={10}
            leftSection={<Icon size={17} />}
            rightSection={name === shown.name && <Check size={16} />}
            aria-current={name === shown.name ? "page" : undefined}
          >
            {t[name]}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
