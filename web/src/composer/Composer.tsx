/** The input at the foot of a task. */
export function TaskComposer(_: { id: string }) {
  return null;
}
