import { $api, type Schemas } from "../api/client";
import { words } from "../words/language";

/** The server sends every field, though its description has those with a default as optional. */
export type Expert = Required<Schemas["Expert"]>;

export const ASSISTANT = "assistant";

const t = words({ assistant: ["Assistant", "助手"], itself: ["Acts as itself", "以自己的身份行事"] });

/** What marks one that has an identity of its own. */
export const itself = () => t.itself;

export const expertName = (name: string) => (name === ASSISTANT ? t.assistant : name);

export const useExperts = () =>
  $api.useQuery("get", "/api/experts", undefined, { select: (all) => all as Expert[] });

export const useExpert = (name: string) => useExperts().data?.find((expert) => expert.name === name);

export const hasSkill = (expert: Expert | undefined, skill: string) =>
  expert?.skills?.includes(skill) ?? true;
