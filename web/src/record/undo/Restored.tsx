import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Schemas } from "../../api/client";
import { fromServer } from "../../words/explain";
import { count } from "../../words/figures";
import { words } from "../../words/language";

const t = words({
  created: ["Bring back", "找回"],
  modified: ["Put back", "还原"],
  deleted: ["Remove", "移除"],
  moved: ["Move back", "移回"],
  kept: ["Left as it is", "保持不变"],
  more: [(n: number) => `and ${count(n)} more`, (n: number) => `还有 ${count(n)} 个`],
});

export function RestoredFiles({ changed: { files, total } }: { changed: Schemas["FilePage"] }) {
  return (
    <Listed left={total - files.length}>
      {files.map((file) => (
        <Item key={file.index} verb={t[file.change]} colour="dimmed">
          {file.moved_from && `${file.moved_from} → `}
          {file.path}
        </Item>
      ))}
    </Listed>
  );
}

export function KeptFiles({ kept, total }: { kept: Schemas["Kept"][]; total: number }) {
  return (
    total > 0 && (
      <Listed left={total - kept.length}>
        {kept.map(({ path, reason }) => (
          <Item key={path} verb={t.kept} colour="var(--warn)">
            {path}
            <Text span size="sm" c="dimmed">
              {" "}
              · {fromServer(reason)}
            </Text>
          </Item>
        ))}
      </Listed>
    )
  );
}

function Listed({ left, children }: { left: number; children: ReactNode }) {
  return (
    <ul style={{ margin: 0, padding: 0, listStyle: "none", overflowWrap: "anywhere" }}>
      {children}
      {left > 0 && (
        <Text component="li" size="sm" c="dimmed">
          {t.more(left)}
        </Text>
      )}
    </ul>
  );
}

function Item({ verb, colour, children }: { verb: string; colour: string; children: ReactNode }) {
  return (
    <Text component="li" size="sm" display="flex" py={2}>
      <Text span size="sm" c={colour} w="6rem" flex="none">
        {verb}{" "}
      </Text>
      <span>{children}</span>
    </Text>
  );
}
