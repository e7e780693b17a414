import { UsersRound } from "lucide-react";
import { lazy } from "react";
import { Sections } from "../shell/Sections";
import { words } from "../words/language";

const t = words({
  title: ["Organisation", "组织"],
  members: ["Members", "成员"],
});

const SECTIONS = [
  {
    name: "members",
    roles: ["administrator", "auditor"],
    Icon: UsersRound,
    Body: lazy(() => import("./Members")),
  },
] as const;

export default function Organisation({ section }: { section?: string }) {
  const sections = SECTIONS.map((each) => ({ ...each, label: t[each.name] }));
  return <Sections title={t.title} base="/organisation" sections={sections} chosen={section} />;
}
