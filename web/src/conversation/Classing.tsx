import { SegmentedControl, Text } from "@mantine/core";
import { classing, DEEDS, type Deed, deedMeanings, deeds } from "../words/deeds";
import { words } from "../words/language";

const t = words({
  what: ["What does this tool do?", "这个工具会做什么？"],
  later: ["Not sure", "不确定"],
  asks: ["It runs this once, and asks again next time.", "仅运行这一次，下次仍会询问。"],
});

type Props = { suggested?: Deed | null; deed: Deed | null; onChange: (deed: Deed | null) => void };

/** The server's hint is shown and never chosen ahead, or a habit of saying yes would adopt it. */
export function Classing({ suggested, deed, onChange }: Props) {
  return (
    <div>
      <Text size="xs" c="dimmed" mb={4}>
        {t.what} {suggested && classing.suggests(deeds[suggested])}
      </Text>
      <SegmentedControl<Deed | "later">
        aria-label={t.what}
        size="xs"
        value={deed ?? "later"}
        data={[{ value: "later", label: t.later }, ...DEEDS.map((value) => ({ value, label: deeds[value] }))]}
        onChange={(value) => onChange(value === "later" ? null : value)}
      />
      <Text size="xs" c="dimmed" mt={4}>
        {deed ? deedMeanings[deed] : t.asks}
      </Text>
    </div>
  );
}
