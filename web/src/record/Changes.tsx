export function Changes(_: { id: string; onOpenFile: (path: string) => void }) {
  return null;
}
