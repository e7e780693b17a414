/**
 * A catalog pairs English sentences with Chinese ones. The English side says what each placeholder holds:
 *
 *     {name}   a value, kept as it is       {~name}  a phrase, translated if a catalog has it
 *     {=name}  a value with no space        {!name}  a phrase that a catalog has to have
 *     {#name}  a number                     {*name}  a list of phrases
 *     {+name}  a list of values             row(s)   either "row" or "rows"
 *
 * The Chinese side has plain `{name}`, and as many sentences: each pair is matched by itself, with or without
 * its full stop.
 */
export type Catalog = Record<string, string>;

export type Kind = "" | "=" | "#" | "+" | "~" | "!" | "*";
export type Slot = { kind: Kind; name: string; after: string };
export type Template = { start: string; slots: Slot[]; chinese: string };

/** The most specific first. One that starts with a placeholder could swallow another's start, so it waits. */
export function templatesOf(catalogs: Catalog[]): Template[] {
  const pairs = new Map(catalogs.flatMap(Object.entries<string>).flatMap(bySentence));
  return [...pairs]
    .flatMap(([english, chinese]) => forms(english).map((form) => parsed(form, chinese)))
    .sort((a, b) => Number(!a.start) - Number(!b.start) || weight(b) - weight(a));
}

function bySentence([english, chinese]: [string, string]): [string, string][] {
  const sentences = chinese.split(/。(?!\])/);
  return english.split(". ").map((each, n) => [each.replace(/\.$/, ""), sentences[n] ?? each]);
}

function forms(english: string): string[] {
  if (!english.includes("(s)")) return [english];
  return ["", "s"].flatMap((ending) => forms(english.replace("(s)", ending)));
}

function parsed(english: string, chinese: string): Template {
  const [start = "", ...rest] = english.split(/\{([=#+~!*]?)(\w+)\}/);
  const slots: Slot[] = [];
  for (let n = 0; n < rest.length; n += 3) {
    const [kind, name = "", after = ""] = rest.slice(n, n + 3);
    slots.push({ kind: kind as Kind, name, after });
  }
  return { start, slots, chinese };
}

const weight = ({ start, slots }: Template) =>
  slots.reduce((sum, { kind, after }) => sum + after.length + (kind === "!" ? 0.1 : 0), start.length);
