import { useWindowEvent } from "@mantine/hooks";

const apple = /Mac|iPhone|iPad/.test(navigator.userAgent);

export const shortcut = (letter: string) => ({
  shown: apple ? `⇧⌘${letter}` : `Ctrl+Shift+${letter}`,
  aria: `${apple ? "Meta" : "Control"}+Shift+${letter}`,
});

/** Ctrl, or ⌘ on a Mac, with this letter, wherever the focus is. */
export function useShortcut(letter: string, { shift }: { shift: boolean }, act: () => void) {
  useWindowEvent("keydown", (event) => {
    // An input method or another alphabet gives no Latin letter, and then the key's place counts.
    const pressed = /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code;
    const held = (apple ? event.metaKey : event.ctrlKey) && event.shiftKey === shift && !event.altKey;
    if (!held || pressed !== `Key${letter}`) return;
    event.preventDefault();
    act();
  });
}

/** The key is the input method's. Safari says so only by its code. */
export const composing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;
