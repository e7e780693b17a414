import { type Catalog, type Kind, type Slot, type Template, templatesOf } from "./templates";

const templates = templatesOf(
  Object.values(import.meta.glob<Catalog>("./server/*.json", { eager: true, import: "default" })),
);

// Together these bound the work on a line, whatever a file name or a provider has put into it.
const LONGEST_TEXT = 20_000;
const LONGEST_LINE = 2000;
const MOST_LOOKUPS = 300;
const MOST_SPLITS = 3;
/** A full stop inside a value, as in "1. Plan.docx", cuts a sentence into pieces. */
const MOST_PIECES = 3;
const MOST_REMEMBERED = 2000;

const remembered = new Map<string, string>();

export function translate(text: string): string {
  return text.length > LONGEST_TEXT ? text : text.split("\n").map(line).join("\n");
}

function line(text: string): string {
  if (text.length > LONGEST_LINE) return text;
  if (remembered.size > MOST_REMEMBERED) remembered.clear();
  const chinese = remembered.get(text) ?? new Reading().line(text);
  remembered.set(text, chinese);
  return chinese;
}

/** Of one line. Where a method gives `undefined`, the catalogs do not have the text. */
class Reading {
  private readonly phrases = new Map<string, string | undefined>();

  line(text: string): string {
    const start = text.length - text.trimStart().length;
    const body = text.trim().replace(/ …$/, "");
    const inner = /^\[[^[]*\]$/.test(body) ? body.slice(1, -1) : body;
    return text.slice(0, start) + text.slice(start).replace(inner, () => this.sentences(inner));
  }

  private sentences(text: string): string {
    const pieces = piecesOf(text);
    let result = "";
    while (pieces.length) {
      const [taken, chinese] = this.firstSentence(pieces);
      pieces.splice(0, taken);
      result += (!result || result.endsWith("。") ? "" : " ") + chinese;
    }
    return result;
  }

  private firstSentence(pieces: string[]): [taken: number, text: string] {
    let found: [number, string] | undefined;
    for (const [n, piece] of pieces.slice(0, MOST_PIECES).entries()) {
      const standsAlone = n > 0 && !!this.sentence(piece);
      if (standsAlone && found) break;
      const chinese = this.sentence(pieces.slice(0, n + 1).join(" "));
      // Or else an unknown sentence would pass for the start of a value in the next one.
      if (chinese && !(standsAlone && chinese.includes(pieces[0] ?? ""))) found = [n + 1, chinese];
    }
    return found ?? [1, pieces[0] ?? ""];
  }

  private sentence(text: string): string | undefined {
    if (!text.endsWith(".")) return this.phrase(text);
    const chinese = this.phrase(text.slice(0, -1));
    return chinese && `${chinese}。`;
  }

  private phrase(text: string): string | undefined {
    if (!this.phrases.has(text) && this.phrases.size < MOST_LOOKUPS) {
      this.phrases.set(text, undefined);
      // A reason is also told as a sentence of its own.
      const reason = () => (text.startsWith("The ") ? this.byTemplate(`t${text.slice(1)}`) : undefined);
      this.phrases.set(text, this.byTemplate(text) ?? reason() ?? this.summary(text));
    }
    return this.phrases.get(text);
  }

  private byTemplate(text: string): string | undefined {
    for (const template of templates) {
      const values = mayFit(template, text) && this.values(template.slots, text.slice(template.start.length));
      if (values) return filled(template.chinese, values);
    }
  }

  private values([slot, ...later]: Slot[], text: string): Record<string, string> | undefined {
    if (!slot) return text ? undefined : {};
    for (const end of later.length ? placesOf(slot.after, text) : [text.length - slot.after.length]) {
      const value = end > 0 && this.value(slot.kind, text.slice(0, end));
      const rest = value && this.values(later, text.slice(end + slot.after.length));
      if (value && rest) return { ...rest, [slot.name]: value };
    }
  }

  private value(kind: Kind, text: string): string | undefined {
    switch (kind) {
      case "":
        return text;
      case "=":
        return text.includes(" ") ? undefined : text;
      case "#":
        return /^\d[\d,.-]*$/.test(text) ? text : undefined;
      case "+":
        return withRest(text, String);
      case "*":
        return withRest(text, (items) => this.list(items, "、"));
      case "!":
        return this.phrase(text);
      case "~":
        // It began inside the brackets of a value before it, as in "a (1).docx (…)".
        return /^[^(]*\)/.test(text) ? undefined : this.sentences(text);
    }
  }

  /** Such as "PDF, 3 pages", or the place "slide 2, Title 1". */
  private summary(text: string): string | undefined {
    const [first = "", second] = text.split(/[,;] /, 2);
    const ours = second && (this.phrase(first) || (!first.includes(" ") && this.phrase(second)));
    return ours ? withRest(text, (items) => this.list(items, "，")) : undefined;
  }

  private list(text: string, comma: string): string {
    const parts = text.split(/([,;] )(?![^(]*\))/);
    const known = parts.map((part, n) => (n % 2 ? undefined : this.phrase(part)));
    // Between two unknown parts, the comma may belong to a name.
    const between = (n: number) => (known[n - 1] || known[n + 1]) && (parts[n] === "; " ? "；" : comma);
    return parts.map((part, n) => (n % 2 ? between(n) : known[n]) || part).join("");
  }
}

function mayFit({ start, slots }: Template, text: string): boolean {
  if (!text.startsWith(start) || !text.endsWith(slots.at(-1)?.after ?? "")) return false;
  return slots.every(({ after }) => text.includes(after));
}

function placesOf(literal: string, text: string): number[] {
  const places = [];
  for (let at = text.indexOf(literal, 1); at > 0 && places.length < MOST_SPLITS; ) {
    places.push(at);
    at = text.indexOf(literal, at + 1);
  }
  return places;
}

/** Cut after each full stop that is outside brackets and backticks. */
function piecesOf(text: string): string[] {
  const pieces = [];
  let [start, depth, quoted] = [0, 0, false];
  for (const { 0: mark, index } of text.matchAll(/[()`]|\. (?=\S)|\? (?=[A-Z])/g)) {
    if (mark === "`") quoted = !quoted;
    else if (mark === "(") depth += 1;
    else if (mark === ")") depth = Math.max(depth - 1, 0);
    else if (!depth && !quoted) {
      pieces.push(text.slice(start, index + 1));
      start = index + 2;
    }
  }
  return [...pieces, text.slice(start)];
}

function withRest(list: string, items: (text: string) => string): string {
  const rest = / and ([\d,]+) more$/.exec(list);
  return rest ? `${items(list.slice(0, rest.index))}，另有 ${rest[1]} 项` : items(list);
}

/** A space goes between Chinese and Latin, and only the value tells whether they meet. */
function filled(chinese: string, values: Record<string, string>): string {
  return chinese
    .split(/\{(\w+)\}/)
    .map((part, n) => (n % 2 ? (values[part] ?? "") : part))
    .reduce((text, part) => {
      const seam = text.slice(-1) + part.slice(0, 1);
      return text + (/\p{sc=Han}[\w`]|[\w`]\p{sc=Han}/u.test(seam) ? " " : "") + part;
    });
}
