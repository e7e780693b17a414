import { remembered } from "../look/remembered";

// Not a cookie: a browser sends those to every other server on this computer too.
export const token = remembered("token", "");
export const useToken = token.use;

export async function signInFromLink() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return;
  history.replaceState(null, "", location.pathname + location.search);
  await signIn(code);
}

/** With a one-time code, or the token itself. */
export async function signIn(secret: string): Promise<boolean> {
  try {
    const headers = { authorization: `Bearer ${secret}` };
    const answer = await fetch("/api/sign-in", { method: "POST", headers });
    if (answer.ok) token.set((await answer.json()).token);
    return answer.ok;
  } catch {
    return false;
  }
}
