import { remembered } from "../look/remembered";
import { followPerson, handOver } from "./person";

// Not a cookie: a browser sends those to every other server on this computer too.
export const token = remembered("token", "");
export const useToken = token.use;

/** The id of the expert whose settings this page shows. It holds until the page is loaded anew. */
export const maintained = /^\/maintain\/(\w+)/.exec(location.pathname)?.[1];

/** Where a tab keeps that id while it is away at a connector's sign-in page. */
export const SIGNING_IN_FOR = "signing-in-for";

export type Refusal = "wrong" | "often" | "unreachable";

/** Why the link that opened this page did not sign it in. */
export let linkRefused: Refusal | null = null;

export async function signInFromLink() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [code, task] = [given.get("code"), given.get("task")];
  if (!code) return;
  history.replaceState(
    null,
    "",
    task ? `/tasks/${encodeURIComponent(task)}` : location.pathname + location.search,
  );
  const refusal = await signIn(code);
  linkRefused = token.get() ? null : refusal;
}

/** With a one-time code, or the token itself. */
export async function signIn(secret: string): Promise<Refusal | null> {
  if (/[^ -~]/.test(secret)) return "wrong";
  try {
    const headers = { authorization: `Bearer ${secret}` };
    const answer = await fetch("/api/sign-in", { method: "POST", headers });
    if (!answer.ok) return answer.status === 401 ? "wrong" : answer.status === 429 ? "often" : "unreachable";
    enter(await answer.json());
    linkRefused = null;
    return null;
  } catch {
    return "unreachable";
  }
}

export function enter(given: { token: string; account: string }, at?: string) {
  handOver(given.account);
  token.set(given.token);
  followPerson(at);
}

/** After the server has ended the session. */
export function leave() {
  token.set("");
  handOver();
  followPerson("/");
}
