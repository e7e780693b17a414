import { Text } from "@mantine/core";
import { useMemo } from "react";
import { fromServer } from "../words/explain";
import { Lines } from "./diff/Lines";
import type { Line } from "./diff/marking";

const MARKS: Record<string, Line["mark"] | undefined> = { " ": "same", "-": "removed", "+": "added" };

/** A unified diff, with the changed words marked. What in it is no part of a hunk is shown below as text. */
export function TextDiff({ diff }: { diff: string }) {
  const { hunks, remarks } = useMemo(() => parsed(diff), [diff]);
  return (
    <div>
      <Lines hunks={hunks} />
      {remarks && (
        <Text
          size="xs"
          c="dimmed"
          px="sm"
          py={6}
          style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}
        >
          {fromServer(remarks)}
        </Text>
      )}
    </div>
  );
}

// A library would refuse these diffs, which are cut short where they get long.
function parsed(diff: string) {
  const hunks: Line[][] = [];
  const remarks: string[] = [];
  let [before, after] = [0, 0];
  for (const row of diff.split("\n")) {
    const [start, mark, hunk] = [/^@@ -(\d+)\S* \+(\d+)/.exec(row), MARKS[row.charAt(0)], hunks.at(-1)];
    if (start) {
      [before, after] = [Number(start[1]), Number(start[2])];
      hunks.push([]);
    } else if (hunk && mark) {
      hunk.push({
        mark,
        text: row.slice(1),
        before: mark === "added" ? null : before++,
        after: mark === "removed" ? null : after++,
      });
    } else if (!/^(--- |\+\+\+ |\\ |$)/.test(row)) remarks.push(row);
  }
  return { hunks, remarks: remarks.join("\n") };
}
