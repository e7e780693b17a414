import { $api, type Schemas } from "../api/client";
import { accessLevels } from "../words/common";

export type Access = Schemas["OwnBounds"]["access"];

const LEVELS = ["read_only", "workspace", "full"] as const;

export const useOwnBounds = (expert = "") =>
  $api.useQuery("get", "/api/policy/mine", { params: { query: { expert } } }, { staleTime: 10_000 });

/** What the organisation's policy leaves to be offered. Until that is known, everything: the server decides. */
export function useBounds(expert?: string) {
  const { data } = useOwnBounds(expert);
  const most = data?.access ?? "full";
  const levels: Access[] = LEVELS.slice(0, LEVELS.indexOf(most) + 1);
  return {
    levels,
    levelOptions: levels.map((value) => ({ value, label: accessLevels[value] })),
    lowered: (level: Access) => (levels.includes(level) ? level : most),
    downloads: data?.downloads ?? true,
    allowsKind: (kind: string) => data?.kinds.includes(kind) ?? true,
    /** An empty name is the hub. */
    allowsComputer: (name: string) => !data?.closed_computers.includes(name),
    otherComputer: data?.other_computer ?? "",
  };
}
