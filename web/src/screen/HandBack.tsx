import { Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { skipToken, useQuery, useQueryClient } from "@tanstack/react-query";
import { $api, type Schemas } from "../api/client";
import { refresh } from "../api/queries";
import { Notice } from "../look/Notice";
import { fromServer } from "../words/explain";
import { words } from "../words/language";

type Point = Schemas["WayBack"]["point"];

const t = words({
  handBack: ["Hand back", "交还"],
  from: ["Go on from", "从哪里继续"],
  files: [
    (n: number) => `Its changes to ${n} ${n === 1 ? "file" : "files"} will be undone.`,
    (n: number) => `将撤销它对 ${n} 个文件的改动。`,
  ],
  lasting: ["This will not be undone", "以下内容不会撤销"],
});
export const points: Record<Point, string> = words({
  current: ["From the current step", "从当前步骤继续"],
  checkpoint: ["From before its last change", "从上一个检查点继续"],
  start: ["From the start", "从头开始"],
});

/** The card and the screen both offer the choice, and must not disagree. */
function useChosenPoint(id: string) {
  const [client, queryKey] = [useQueryClient(), ["point", id]];
  const { data } = useQuery<Point>({ queryKey, queryFn: skipToken, gcTime: 0 });
  return [data ?? "current", (point: Point) => client.setQueryData(queryKey, point)] as const;
}

export function HandBack({ id }: { id: string }) {
  const [point, setPoint] = useChosenPoint(id);
  const params = { path: { id } };
  const ways = $api.useQuery("get", "/api/tasks/{id}/handback", { params }, { gcTime: 0, retry: false });
  const back = $api.useMutation("post", "/api/tasks/{id}/handback", {
    onSuccess: () => refresh("/api/tasks/{id}/status"),
  });
  const offered: Point[] = ["current", ...(ways.data ?? []).map((way) => way.point)];
  const way = ways.data?.find((each) => each.point === point);
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <Button loading={back.isPending} onClick={() => back.mutate({ params, body: { point, note: "" } })}>
          {t.handBack}
        </Button>
        {offered.length > 1 && (
          <NativeSelect
            aria-label={t.from}
            data={offered.map((value) => ({ value, label: points[value] }))}
            value={point}
            onChange={({ target }) => {
              setPoint(target.value as Point);
              void ways.refetch();
            }}
          />
        )}
      </Group>
      {way && way.files > 0 && <Text size="sm">{t.files(way.files)}</Text>}
      {way && way.lasting.length > 0 && (
        <Notice tone="warn" title={t.lasting}>
          {way.lasting.map(({ path, reason }) => (
            <div key={path + reason}>
              {path}: {fromServer(reason)}
            </div>
          ))}
        </Notice>
      )}
    </Stack>
  );
}
