import { $api, type Schemas } from "../api/client";
import { refresh } from "../api/queries";

/** The settings, with a change showing while it is being saved. */
export function useSettings() {
  const query = $api.useQuery("get", "/api/settings");
  const saving = $api.useMutation("patch", "/api/settings", {
    scope: { id: "settings" },
    onSettled: () => Promise.all([refresh("/api/settings"), refresh("/api/storage")]),
  });
  const pending = saving.isPending ? (saving.variables.body as Partial<Schemas["SettingsView"]>) : {};
  return {
    data: query.data && { ...query.data, ...pending },
    error: query.error,
    refetch: query.refetch,
    change: (body: Schemas["SettingsChange"]) => saving.mutate({ body }),
  };
}
