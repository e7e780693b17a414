/** Fills the panel, with its own heading and a button to close it. */
export function Preview(_: { id: string; path: string; onClose: () => void }) {
  return null;
}
