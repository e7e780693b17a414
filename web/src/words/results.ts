import { fromServer } from "./explain";
import { handled } from "./handling";
import { words } from "./language";

const labels = words({
  "Page: ": ["Page: ", "页面："],
  "Address: ": ["Address: ", "地址："],
  "Tabs: ": ["Tabs: ", "标签页："],
  "Stored credentials for it: ": ["Stored credentials for it: ", "可用的凭据："],
  "Window of ": ["Window of ", "窗口："],
  "Menu ": ["Menu ", "菜单 "],
  "new: ": ["new: ", "新增："],
  "now: ": ["now: ", "现为："],
  "gone: ": ["gone: ", "消失："],
  "Done: ": ["Done: ", "已完成："],
});
const LABELS = Object.keys(labels) as (keyof typeof labels)[];
const DONE = /^(Done: [^“]+“.*?”\.)(?: (.*))?$/;
const CONTROL = /^[\s+−-]/;
const WORKING = ["browser_open", "browser_act", "desktop_open", "desktop_act", "desktop_windows"];
/** These give a page's own text, which could pass for Deskhand's below the heading. */
const READING = ["browser_read", "desktop_look"];
const HEADING = /^(Page: .*\nAddress: |Window of ).*/;

function labelled(line: string) {
  const label = LABELS.find((start) => line.startsWith(start));
  return label && labels[label] + line.slice(label.length);
}

function told(line: string) {
  if (CONTROL.test(line)) return line;
  const [, done, rest = ""] = DONE.exec(line) ?? [];
  return done
    ? `${labelled(handled(done))} ${fromServer(rest)}`.trim()
    : (labelled(line) ?? fromServer(line));
}

const each = (text: string) => text.split("\n").map(told).join("\n");

/** A step's result, with Deskhand's words about a screen in the user's language. What the screen shows stays. */
export function stepResult(tool: string, result: string): string {
  if (READING.includes(tool)) return result.trim().replace(HEADING, each);
  return WORKING.includes(tool) ? each(result.trim()) : result.trim();
}
