import { Title } from "@mantine/core";
import {
  Boxes,
  Brain,
  Globe,
  HardDrive,
  Mail,
  Network,
  Plug,
  ShieldCheck,
  SlidersHorizontal,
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
  general: ["General", "通用"],
  models: ["Models and keys", "模型与密钥"],
  rules: ["Rules and grants", "规则与授权"],
  experts: ["Experts", "专家"],
  skills: ["Skills", "技能"],
  connectors: ["Connectors", "连接器"],
  memory: ["Memory", "记忆"],
  search: ["Web search", "网页搜索"],
  mail: ["Mail and calendar", "邮件与日历"],
  computers: ["Computers", "电脑"],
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
  { name: "mail", Icon: Mail, Body: lazy(() => import("./mail/Accounts")) },
  { name: "computers", Icon: Network, Body: lazy(() => import("./computers/Computers")) },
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
