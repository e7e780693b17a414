import { Anchor, Box, Group, Image, SimpleGrid, Text } from "@mantine/core";
import { $api, type Schemas } from "../../api/client";
import { fromServer } from "../../words/explain";
import { count } from "../../words/figures";
import { words } from "../../words/language";
import { Awaited } from "../Column";
import { Lines } from "./Lines";
import { Sheet } from "./Sheet";

const t = words({
  of: [(path: string) => `Changes in ${path}`, (path: string) => `${path} 的改动`],
  open: ["Open the present file", "打开当前文件"],
  counts: [
    (added: number, removed: number) => `${count(added)} added, ${count(removed)} removed.`,
    (added: number, removed: number) => `新增 ${count(added)} 处，删除 ${count(removed)} 处。`,
  ],
  cut: ["Only the first changes are shown.", "仅显示最前面的改动。"],
  partial: ["Parts without text, such as scans, are not compared.", "没有文字的部分（如扫描页）未参与比较。"],
  before: ["Before", "改动前"],
  after: ["After", "改动后"],
});
const reasons = words({
  identical: ["Its content did not change.", "内容没有变化。"],
  alike: [
    "It reads the same. Something else changed, such as formatting, pictures or line endings.",
    "文字和数值没有变化。改动的是其他内容，例如格式、图片或换行符。",
  ],
  other: ["There is no text, table or picture to compare.", "没有可比较的文字、表格或图片。"],
  pruned: [
    "These versions are no longer kept: undo's store drops the oldest steps.",
    "这些版本已不再保留：撤销存储会清理最早的步骤。",
  ],
  uncaptured: [
    "No copy of this file could be kept, so it cannot be compared.",
    "未能保存此文件的副本，因此无法比较。",
  ],
  large: [
    "It is too large to compare. The limit is 50 MB, or 500,000 cells.",
    "文件太大，无法比较。上限为 50 MB 或 50 万个单元格。",
  ],
  unreadable: ["It could not be compared.", "无法比较此文件。"],
});

type Difference = Schemas["LinesDiff" | "WorkbookDiff" | "PictureDiff" | "NoDiff"];
type Props = { id: string; step: number; file: Schemas["ChangedFile"]; onOpenFile: (path: string) => void };

export function FileDiff({ id, step, file, onOpenFile }: Props) {
  const query = $api.useQuery(
    "get",
    "/api/tasks/{id}/changes/{step}/files/{index}",
    { params: { path: { id, step, index: file.index } } },
    { staleTime: Infinity, gcTime: 60_000 },
  );
  const diff = query.data as Difference | undefined;
  if (!diff) return <Awaited query={query} />;
  return (
    <>
      {diff.kind !== "none" && (
        <Box
          component="section"
          aria-label={t.of(file.path)}
          tabIndex={0}
          mah="min(32rem, 70vh)"
          pos="relative"
          style={{ overflow: "auto", outlineOffset: -2, borderBottom: "1px solid var(--line)" }}
        >
          {diff.kind === "lines" && <Lines hunks={diff.hunks} unit={diff.unit} />}
          {diff.kind === "workbook" &&
            diff.sheets.map((sheet) => <Sheet key={sheet.after ?? sheet.before} sheet={sheet} />)}
          {diff.kind === "picture" && (
            <SimpleGrid cols={diff.before && diff.after ? 2 : 1} p="xs" spacing="xs">
              <Picture name={t.before} version={diff.before} />
              <Picture name={t.after} version={diff.after} />
            </SimpleGrid>
          )}
        </Box>
      )}
      <Group justify="space-between" gap={4} px={10} py={6}>
        <Text size="xs" c="dimmed">
          {remarks(diff).filter(Boolean).join(" ")}
        </Text>
        {file.size_after !== null && (
          <Anchor component="button" size="xs" c="var(--good)" onClick={() => onOpenFile(file.path)}>
            {t.open}
          </Anchor>
        )}
      </Group>
    </>
  );
}

function remarks(diff: Difference) {
  switch (diff.kind) {
    case "none":
      return [reasons[diff.why], diff.detail && fromServer(diff.detail)];
    case "lines":
      return [t.counts(diff.added, diff.removed), diff.cut && t.cut, diff.partial && t.partial];
    case "workbook":
      return [(diff.cut || diff.sheets.some((sheet) => sheet.cut)) && t.cut];
    case "picture":
      return [];
  }
}

function Picture({ name, version }: { name: string; version: Schemas["PictureVersion"] | null }) {
  if (!version) return null;
  const { image, width, height } = version;
  return (
    <Box component="figure" m={0}>
      <Text component="figcaption" size="xs" c="dimmed" mb={4}>
        {name} · {width} × {height}
      </Text>
      <Image
        src={`data:${image.media_type};base64,${image.base64}`}
        alt={name}
        w="auto"
        maw="100%"
        mah="24rem"
        fit="contain"
        radius="sm"
        bd="1px solid var(--line)"
      />
    </Box>
  );
}
