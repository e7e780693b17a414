import { accepted } from "./client";
import { signedOutOnPurpose } from "./person";
import { enter } from "./session";

const ATTEMPT = "deskhand.attempt";

/** Why the provider's answer, with which this page was opened, did not sign it in. */
export let providerRefused: unknown = null;

async function ask(step: string, body?: object) {
  const sent = body && { method: "POST", headers: JSON_BODY, body: JSON.stringify(body) };
  return (await accepted(await fetch(`/sign-in/${step}`, sent))).json();
}
const JSON_BODY = { "content-type": "application/json" };

export const provider = (): Promise<{ label: string | null }> => ask("provider");

/** Only this tab has the secret, so only this tab can use the answer. */
export async function goToProvider() {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  const secret = Array.from(bytes, (each) => each.toString(16).padStart(2, "0")).join("");
  const { url } = await ask("start", { secret, afresh: signedOutOnPurpose() || Boolean(providerRefused) });
  sessionStorage.setItem(ATTEMPT, JSON.stringify({ secret, at: location.pathname + location.search }));
  location.assign(url);
}

export async function backFromProvider() {
  if (location.pathname !== "/sign-in/callback") return;
  const answer = Object.fromEntries(new URLSearchParams(location.search));
  const { secret, at = "/" } = JSON.parse(sessionStorage.getItem(ATTEMPT) ?? "{}");
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, "", location.origin + at);
  try {
    if (!secret) throw new Error("That sign-in was not begun in this window. Sign in again.");
    enter(await ask("finish", { secret, answer }), at);
  } catch (error) {
    providerRefused = error;
  }
}
