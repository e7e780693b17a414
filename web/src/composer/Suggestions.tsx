import { Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { File, Folder, Image, type LucideIcon, Sparkles } from "lucide-react";
import { $api, type Schemas } from "../api/client";
import { hasSkill, useExpert } from "../experts/experts";
import { common } from "../words/common";
import { explain } from "../words/explain";
import { baseName } from "../words/figures";
import { words } from "../words/language";
import { skillWords } from "../words/skills";
import css from "./Editor.module.css";
import { isImage, type Reference, spellFile } from "./references";
import { useSkills } from "./useNames";

const t = words({
  file: ["Files", "文件"],
  skill: ["Skills", "技能"],
  noFile: ["No file matches. Drop one here to attach it.", "没有匹配的文件。可以把文件拖到这里添加。"],
  noSkill: ["No skill matches.", "没有匹配的技能。"],
  outside: ["outside the workspace", "在工作区之外"],
});

export type Suggestion = { spelled: string; icon: LucideIcon; title: string; note: string; inside?: string };
type Offer = { items: Suggestion[]; stale: boolean; emptiness: string };

export function useSuggestions(
  begun: Reference | null,
  workspace: string | undefined,
  expert: string,
): Offer {
  const holder = useExpert(expert);
  const skills = useSkills(workspace, begun?.kind === "skill");
  const usable = skills.data?.filter(({ name }) => hasSkill(holder, name)) ?? [];
  const files = $api.useQuery(
    "get",
    "/api/workspaces/files",
    { params: { query: { workspace, query: begun?.kind === "file" ? begun.name : "" } } },
    { enabled: begun?.kind === "file", placeholderData: keepPreviousData, gcTime: 0 },
  );
  const [source, items, none] =
    begun?.kind === "skill"
      ? [skills, matching(usable, begun.name.toLowerCase()), t.noSkill]
      : [files, (files.data ?? []).map(ofFile), t.noFile];
  const stale = source.isPending || source.isPlaceholderData;
  const emptiness = source.error ? explain(source.error) : stale ? common.loading : none;
  return { items: begun ? items : [], stale, emptiness };
}

function matching(skills: Schemas["SkillView"][], typed: string): Suggestion[] {
  const all = skills.map(({ name, description, origin }) => {
    const said = skillWords(name, description, origin);
    const title = said.name.toLowerCase() === name ? said.name : `${said.name} ${name}`;
    return { spelled: `/${name}`, icon: Sparkles, title, note: said.description };
  });
  const first = (each: Suggestion) => Number(each.spelled.startsWith(`/${typed}`));
  return all.filter(({ title }) => title.toLowerCase().includes(typed)).sort((a, b) => first(b) - first(a));
}

function ofFile({ path, folder, outside }: Schemas["NamedFile"]): Suggestion {
  const title = baseName(path);
  return {
    spelled: spellFile(path),
    icon: folder ? Folder : isImage(path) ? Image : File,
    title,
    note: outside ? t.outside : path.slice(0, -title.length),
    inside: folder ? spellFile(`${path}/`).replace(/"$/, "") : undefined,
  };
}

type Props = Offer & {
  id: string;
  kind: Reference["kind"];
  active: number;
  onPick: (one: Suggestion) => void;
};

export function Suggestions({ id, kind, items, emptiness, active, onPick }: Props) {
  if (!items.length)
    return (
      <Text id={id} role="status" size="sm" c="dimmed" p="xs">
        {emptiness}
      </Text>
    );
  return (
    <div id={id} role="listbox" aria-label={t[kind]} tabIndex={0} className={css.list}>
      {items.map((item, index) => (
        <button
          key={item.spelled}
          id={`${id}-${index}`}
          ref={index === active ? reveal : undefined}
          type="button"
          role="option"
          aria-selected={index === active}
          tabIndex={-1}
          className={css.option}
          onClick={() => onPick(item)}
        >
          <item.icon size={16} />
          <span className={css.title}>{item.title}</span> <span className={css.note}>{item.note}</span>
        </button>
      ))}
    </div>
  );
}

function reveal(option: HTMLElement | null) {
  const list = option?.parentElement;
  if (!option || !list) return;
  const lowest = option.offsetTop + option.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), option.offsetTop);
}
