import { remembered } from "../look/remembered";

const NOTED_EVERY_MS = 5000;

/** When the hub was last heard, in milliseconds. The page that shows while nothing answers reads it too. */
export const heardAt = remembered("heard", 0);

export function noteHeard() {
  if (Math.abs(Date.now() - heardAt.get()) > NOTED_EVERY_MS) heardAt.set(Date.now());
}

/** Only other devices come by https. */
export const fromAfar = location.protocol === "https:";
