// The server reads the same forms, in core/references.py.
const ENDS = '\\s"，。；：！？、';
const BARE = `[^${ENDS}]*[^${ENDS}.,;:!?)]`;
const REFERENCE = new RegExp(
  `(?<!\\S)(?:@"((?:\\\\"|[^"\\n]){1,4096})"|@(${BARE})|/([\\p{L}\\p{N}_-]{1,64})(?=[.,;:!?]?(?:[${ENDS}]|$)))`,
  "gu",
);
const BEGUN = /(?<!\S)(?:@"([^"\n]*)|@([^\s"]*)|\/([\p{L}\p{N}_-]*))$/u;
const LONGEST_BEGUN = 500;

/** A file or a skill that a message names, with its place in the text. */
export type Reference = { kind: "file" | "skill"; name: string; start: number; end: number };

export function referencesIn(text: string): Reference[] {
  return Array.from(text.matchAll(REFERENCE), (match) => read(match, 0));
}

/** The one that is being typed just before the caret. */
export function begunAt(text: string, caret: number): Reference | null {
  const from = Math.max(caret - LONGEST_BEGUN, 0);
  const match = BEGUN.exec(text.slice(from, caret));
  return match && read(match, from);
}

export function spellFile(path: string) {
  return new RegExp(`^${BARE}$`, "u").test(path) ? `@${path}` : `@"${path.replaceAll('"', '\\"')}"`;
}

export const isImage = (path: string) => /\.(png|jpe?g|gif|webp|bmp|tiff?|heic|avif)$/i.test(path);

function read(match: RegExpExecArray, offset: number): Reference {
  const [whole, quoted, bare, skill] = match;
  const start = offset + match.index;
  const name = skill ?? bare ?? quoted?.replaceAll('\\"', '"') ?? "";
  return { kind: skill === undefined ? "file" : "skill", name, start, end: start + whole.length };
}
