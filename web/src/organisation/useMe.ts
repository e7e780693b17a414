import { $api, type Schemas } from "../api/client";

export type Role = Schemas["Me"]["roles"][number];

/** Who is signed in. Undefined until that is known. */
export function useMe() {
  return $api.useQuery("get", "/api/me", {}, { staleTime: 60_000 }).data;
}

/** Whether they have any of these roles. */
export function useMay(...roles: Role[]) {
  return Boolean(useMe()?.roles.some((each) => roles.includes(each)));
}
