import { common } from "./common";

/** A sentence that the server wrote, such as a reason or a check's finding, in the user's language. */
export function fromServer(text: string): string {
  return text;
}

export function explain(error: unknown): string {
  // That is all that `fetch` says when nothing answers.
  if (error instanceof TypeError) return common.unreachable;
  return fromServer(error instanceof Error ? error.message : String(error));
}
