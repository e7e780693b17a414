export type Deliverable = { path: string; size: number | null; verified: boolean; note: string };

export function DeliverableCard({ file }: { id: string; file: Deliverable; onOpen: () => void }) {
  return <div>{file.path}</div>;
}
