import type { Element, ElementContent } from "hast";
import { Image } from "lucide-react";
import type { Nodes } from "mdast";
import { createContext, memo, type ReactNode, use } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkBreaks from "remark-breaks";
import remarkCjkFriendly from "remark-cjk-friendly";
import remarkGfm from "remark-gfm";
import { words } from "../words/language";
import { CodeBlock } from "./CodeBlock";
import css from "./Markdown.module.css";

const t = words({
  image: ["Image", "图片"],
  elsewhere: [(host: string) => `open on ${host}`, (host: string) => `在 ${host} 打开`],
  done: ["Done", "已完成"],
  notDone: ["Not done", "未完成"],
});

/** Where it is given, a link to a file opens that file. Elsewhere such a link is only text. */
export const OpensFiles = createContext<((path: string) => void) | null>(null);

/** Raw HTML stays text, and nothing is fetched until the reader clicks. */
export function Markdown({ text }: { text: string }) {
  return (
    <div className={css.markdown}>
      <Blocks text={text} />
    </div>
  );
}

/** For text that grows: only its last block is parsed again. */
export function StreamedMarkdown({ text }: { text: string }) {
  return (
    <div className={css.markdown}>
      {blocksOf(text).map(({ start, text }) => (
        <Blocks key={start} text={text} />
      ))}
    </div>
  );
}

const Blocks = memo(({ text }: { text: string }) => (
  <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
    {text}
  </ReactMarkdown>
));

function blocksOf(text: string) {
  const starts = [0];
  let fence = "";
  for (const found of text.matchAll(/^ *(`{3,}|~{3,})(?!.*`)|(?<=\n\n)(?![\s*+-]|\d+[.)])./gm)) {
    const mark = found[1];
    if (!fence && found.index > 0 && !/^\s/.test(found[0]) && text.endsWith("\n\n", found.index)) {
      starts.push(found.index);
    }
    if (mark) fence = !fence ? mark : mark.startsWith(fence) ? "" : fence;
  }
  return starts.map((start, n) => ({ start, text: text.slice(start, starts[n + 1]) }));
}

function Link({ to, className, children }: { to: string; className?: string; children: ReactNode }) {
  const openFile = use(OpensFiles);
  if (/^(https?:\/\/|mailto:)/i.test(to)) {
    return (
      <a href={to} title={to} target="_blank" rel="noopener noreferrer" className={className}>
        {children}
      </a>
    );
  }
  if (!openFile || !to || /^(#|\/\/|\w{2,}:)/.test(to)) return <span className={className}>{children}</span>;
  return (
    <button type="button" className={className ?? css.file} onClick={() => openFile(decoded(to))}>
      {children}
    </button>
  );
}

function Placeholder({ source, name }: { source: string; name?: string }) {
  const host = URL.canParse(source) && new URL(source).host;
  return (
    <Link to={source} className={css.image}>
      <Image size={16} />
      {name || t.image}
      {host && ` · ${t.elsewhere(host)}`}
    </Link>
  );
}

function decoded(path: string) {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

const textOf = (node: ElementContent): string =>
  "children" in node ? node.children.map(textOf).join("") : node.value;

function languageOf(block: Element) {
  const [code] = block.children;
  return /language-(\S+)/.exec(code?.type === "element" ? String(code.properties.className) : "")?.[1];
}

/** `<br>` is the only way to break a line in a table's cell, so models write it. */
function keepLineBreaks(node: Nodes) {
  if (node.type === "html" && /^<br\s*\/?>$/i.test(node.value)) Object.assign(node, { type: "break" });
  if ("children" in node) node.children.forEach(keepLineBreaks);
}

const PLUGINS: Options["remarkPlugins"] = [
  [remarkGfm, { singleTilde: false }],
  remarkCjkFriendly,
  remarkBreaks,
  () => keepLineBreaks,
];

const COMPONENTS: Components = {
  a: ({ href, children }) => <Link to={href ?? ""}>{children}</Link>,
  img: ({ src, alt }) => <Placeholder source={String(src ?? "")} name={alt} />,
  pre: ({ node }) => node && <CodeBlock code={textOf(node).replace(/\n$/, "")} language={languageOf(node)} />,
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={checked ? t.done : t.notDone} />
  ),
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: so that the keyboard can scroll it
    <div className={css.table} tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};
