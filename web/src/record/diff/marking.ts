import { diffArrays } from "diff";

export type Line = {
  mark: "same" | "removed" | "added";
  text: string;
  before: number | null;
  after: number | null;
  note?: string;
};
export type Piece = { text: string; changed: boolean };

// Chinese has no spaces, so each character counts as a word.
const WORD = /\p{sc=Han}|\d+(?:\.\d+)*|(?:(?!\p{sc=Han})[\p{L}\p{M}_])+|\s+|./gsu;
const LOOK_AHEAD = 8;
const LEAST_ALIKE = 0.3;
const MOST_EDITS = 120;

const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

/** For each line that was reworded, and for what it became: its pieces, with the changed words told apart. */
export function markWords(lines: Line[]) {
  const marked = new Map<Line, Piece[]>();
  for (const [removed, added] of replacements(lines)) {
    for (const old of removed) {
      const scores = added.slice(0, LOOK_AHEAD).map((line) => likeness(old.text, line.text));
      const best = Math.max(...scores);
      const now = best >= LEAST_ALIKE && added.splice(0, scores.indexOf(best) + 1).at(-1);
      const edits = now && diffArrays(wordsOf(old.text), wordsOf(now.text), { maxEditLength: MOST_EDITS });
      if (!now || !edits) continue;
      const without = (side: "added" | "removed") =>
        edits
          .filter((edit) => !edit[side])
          .map((edit) => ({ text: edit.value.join(""), changed: edit.added || edit.removed }));
      marked.set(old, without("added")).set(now, without("removed"));
    }
  }
  return marked;
}

function* replacements(lines: Line[]) {
  let run: [Line[], Line[]] = [[], []];
  for (const line of lines) {
    if (line.mark !== "added" && (line.mark === "same" || run[1].length)) {
      yield run;
      run = [[], []];
    }
    if (line.mark !== "same") run[line.mark === "added" ? 1 : 0].push(line);
  }
  yield run;
}

function likeness(a: string, b: string) {
  const telling = (text: string) => new Set(wordsOf(text).filter((word) => /[\p{L}\p{N}]/u.test(word)));
  const [first, second] = [telling(a), telling(b)];
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared / Math.max(first.size, second.size, 1);
}
