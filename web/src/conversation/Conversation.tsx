/** Fills its column and scrolls by itself. `focus` is the number of an event to jump to. */
export function Conversation(_: { id: string; focus?: number; onOpenFile: (path: string) => void }) {
  return <div style={{ flex: 1 }} />;
}
