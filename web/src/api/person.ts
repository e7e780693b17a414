import { remembered } from "../look/remembered";

const NOBODY = "nobody";
const OF_THIS_TAB = "deskhand.person";
/** These say how the app looks, and nothing of who used it. */
const IMPERSONAL = /^(mantine-|deskhand\.(language|sidebar|heard|tips|interject|interrupt)$)/;

/** The id of the account whose things this browser holds. Empty for the owner. */
export const person = remembered("person", "");

export const signedOutOnPurpose = () => person.get() === NOBODY;

/** Someone who signs in again after their session ran out finds their drafts. Anyone else finds nothing. */
export function handOver(to = NOBODY) {
  if (to === person.get()) return;
  for (const key of Object.keys(localStorage)) if (!IMPERSONAL.test(key)) localStorage.removeItem(key);
  person.set(to);
}

/** This tab is being loaded anew, and shows nothing meanwhile. */
export let leaving = false;

/** Each tab has a store and a memory of its own, which have to go too. */
export function followPerson(at = location.pathname + location.search) {
  const [before, now] = [sessionStorage.getItem(OF_THIS_TAB), person.get()];
  if (before !== null && before !== now) {
    leaving = true;
    sessionStorage.clear();
    location.replace(location.origin + at);
  }
  sessionStorage.setItem(OF_THIS_TAB, now);
}

addEventListener("storage", ({ key, newValue }) => {
  if (key === "deskhand.person" && newValue) followPerson("/");
});
// The back button can bring a page back from before, as it was.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && localStorage.getItem("deskhand.person") !== null) location.reload();
});
