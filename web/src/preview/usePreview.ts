import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { $api, api, type Schemas } from "../api/client";
import type { paths } from "../api/schema";
import type { TaskFile } from "./FileActions";

export type Shown =
  paths["/api/tasks/{id}/file/preview"]["get"]["responses"][200]["content"]["application/json"];
export type Aspect = { sheet?: string; page?: number; as_text?: boolean };
/** What is fetched of one version never goes stale. */
export type Version = TaskFile & { version: string };

const FOR_GOOD = { staleTime: Infinity, gcTime: 60_000 };

/** Asked again and again, as any program may change the file. */
export function useFacts({ id, path }: TaskFile) {
  const params = { path: { id }, query: { path } };
  return $api.useQuery("get", "/api/tasks/{id}/file", { params }, { refetchInterval: 2000, gcTime: 0 });
}

export function usePreview({ id, path, version }: Version, aspect: Aspect) {
  const params = { path: { id }, query: { path, ...aspect } };
  return useQuery({
    queryKey: ["preview", params, version],
    queryFn: async ({ signal }) =>
      (await api.GET("/api/tasks/{id}/file/preview", { params, signal })).data as Shown,
    enabled: Boolean(version),
    placeholderData: keepPreviousData,
    ...FOR_GOOD,
  });
}

export function usePictures({ id, path, version }: Version, aspect: Aspect, enabled = true) {
  const params = { path: { id }, query: { path, ...aspect } };
  return useQuery({
    queryKey: ["pictures", params, version],
    queryFn: async () => (await api.GET("/api/tasks/{id}/file/pictures", { params })).data?.map(source) ?? [],
    enabled,
    ...FOR_GOOD,
  });
}

/** Not a blob: an SVG that is opened in a tab of its own would then have the app's origin. */
export const source = (image: Schemas["Image"]) => `data:${image.media_type};base64,${image.base64}`;
