import {
  Bot,
  ChartColumn,
  FileSearch,
  MonitorSmartphone,
  Scale,
  ShieldQuestion,
  UsersRound,
} from "lucide-react";
import { lazy } from "react";
import { Redirect } from "wouter";
import { Sections } from "../shell/Sections";
import { words } from "../words/language";
import { useMe } from "./useMe";

const t = words({
  title: ["Organisation", "组织"],
  approvals: ["Approvals", "审批"],
  experts: ["Experts", "专家"],
  audit: ["Audit", "审计"],
  usage: ["Usage", "用量"],
  members: ["Members", "成员"],
  policy: ["Policy", "策略"],
  devices: ["Devices", "设备"],
});

const SECTIONS = [
  { name: "approvals", roles: ["approver"], Icon: ShieldQuestion, Body: lazy(() => import("./Approvals")) },
  {
    name: "members",
    roles: ["administrator", "auditor"],
    Icon: UsersRound,
    Body: lazy(() => import("./Members")),
  },
  {
    name: "experts",
    roles: ["administrator", "auditor"],
    Icon: Bot,
    Body: lazy(() => import("./experts/Experts")),
  },
  {
    name: "devices",
    roles: ["administrator", "auditor"],
    Icon: MonitorSmartphone,
    Body: lazy(() => import("./Devices")),
  },
  {
    name: "policy",
    roles: ["administrator", "auditor"],
    Icon: Scale,
    Body: lazy(() => import("./Policy")),
  },
  { name: "audit", roles: ["auditor"], Icon: FileSearch, Body: lazy(() => import("./audit/AuditScreen")) },
  {
    name: "usage",
    roles: ["member", "administrator", "auditor"],
    Icon: ChartColumn,
    Body: lazy(() => import("./Usage")),
  },
] as const;

/** Those that this person's roles open, and the experts that they own or sponsor. */
export function useSections() {
  const me = useMe();
  const roles = me?.roles ?? [];
  const open = SECTIONS.filter(
    (each) => each.roles.some((role) => roles.includes(role)) || (each.name === "experts" && me?.experts),
  );
  return open.map((each) => ({ ...each, label: t[each.name] }));
}

export function Organisation({ section }: { section?: string }) {
  const [me, sections] = [useMe(), useSections()];
  if (me && sections.length === 0)
    return <Redirect to={me.roles.includes("member") ? "/" : "/tokens"} replace />;
  return <Sections title={t.title} base="/organisation" sections={sections} chosen={section} />;
}
