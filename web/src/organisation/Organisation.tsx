import { MonitorSmartphone, Scale, UsersRound } from "lucide-react";
import { lazy } from "react";
import { Redirect } from "wouter";
import { Sections } from "../shell/Sections";
import { words } from "../words/language";
import { useMe } from "./useMe";

const t = words({
  title: ["Organisation", "组织"],
  members: ["Members", "成员"],
  policy: ["Policy", "策略"],
  devices: ["Devices", "设备"],
});

const SECTIONS = [
  {
    name: "members",
    roles: ["administrator", "auditor"],
    Icon: UsersRound,
    Body: lazy(() => import("./Members")),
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
] as const;

/** Those that this person's roles open. */
export function useSections() {
  const roles = useMe()?.roles ?? [];
  const open = SECTIONS.filter((each) => each.roles.some((role) => roles.includes(role)));
  return open.map((each) => ({ ...each, label: t[each.name] }));
}

export function Organisation({ section }: { section?: string }) {
  const [me, sections] = [useMe(), useSections()];
  if (me && sections.length === 0)
    return <Redirect to={me.roles.includes("member") ? "/" : "/tokens"} replace />;
  return <Sections title={t.title} base="/organisation" sections={sections} chosen={section} />;
}
