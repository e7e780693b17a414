/** The button and menu to rename, pin, archive, export or delete a task. */
export function TaskMenu(_: { id: string }) {
  return null;
}
