import { $api, type Schemas } from "../api/client";
import { person } from "../api/person";

export type Role = Schemas["Me"]["roles"][number];

/** Who is signed in. Undefined until that is known. */
export function useMe() {
  return $api.useQuery("get", "/api/me", {}, { staleTime: 60_000 }).data;
}

/** Whether they have a desk to work at. The owner has, so the app need not wait to be told. */
export function useHasDesk() {
  return useMe()?.roles.includes("member") ?? !person.get();
}

/** Whether they have any of these roles. */
export function useMay(...roles: Role[]) {
  return Boolean(useMe()?.roles.some((each) => roles.includes(each)));
}
