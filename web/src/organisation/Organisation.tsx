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
import { useHasDesk, useMe } from "./useMe";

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
  const [me, hasDesk, sections] = [useMe(), useHasDesk(), useSections()];
  const chosen = sections.filter(({ name }) => name === section);
  if (me && !me.organisation) return <Redirect to="/" replace />;
  if (me && chosen.length === 0) {
    const elsewhere = hasDesk ? "/" : "/tokens";
    return <Redirect to={sections[0] ? `/organisation/${sections[0].name}` : elsewhere} replace />;
  }
  // With no desk, the sidebar lists them.
  return (
    <Sections title={t.title} base="/organisation" sections={hasDesk ? sections : chosen} chosen={section} />
  );
}
