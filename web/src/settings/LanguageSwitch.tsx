import { SegmentedControl } from "@mantine/core";
import { type Language, language, words } from "../words/language";

const t = words({ language: ["Language", "语言"] });

export function LanguageSwitch({ size }: { size?: "xs" }) {
  return (
    <SegmentedControl
      aria-label={t.language}
      size={size}
      value={language.use()}
      onChange={(chosen) => language.set(chosen as Language)}
      data={[
        { value: "en", label: <span lang="en">English</span> },
        { value: "zh", label: <span lang="zh-CN">中文</span> },
      ]}
    />
  );
}
