import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { useMemo } from "react";
import { $api } from "../api/client";
import { referencesIn } from "./references";

const MOST_FILES = 50;

export function useSkills(workspace: string | undefined, enabled: boolean) {
  const found = $api.useQuery("get", "/api/skills", { params: { query: { workspace } } }, { enabled });
  return { ...found, data: found.data?.filter((skill) => skill.state === "enabled") };
}

/** The references in a text that name a skill or a file that is there, and those files. */
export function useNames(text: string, workspace: string | undefined) {
  const all = useMemo(() => referencesIn(text), [text]);
  const [settled] = useDebouncedValue(all, 120);
  const path = [...new Set(settled.filter(({ kind }) => kind === "file").map(({ name }) => name))];
  const { data: existing = [] } = $api.useQuery(
    "get",
    "/api/workspaces/paths",
    { params: { query: { workspace, path: path.slice(0, MOST_FILES) } } },
    { enabled: path.length > 0, placeholderData: keepPreviousData },
  );
  const { data: skills = [] } = useSkills(
    workspace,
    all.some(({ kind }) => kind === "skill"),
  );
  const chips = all.filter(({ kind, name }) =>
    kind === "file"
      ? existing.some((file) => file.path === name)
      : skills.some((skill) => skill.name === name),
  );
  const files = existing.filter((file) =>
    chips.some(({ kind, name }) => kind === "file" && name === file.path),
  );
  return { chips, files };
}
