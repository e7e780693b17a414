/** Midnight here, in seconds since 1970, of a date input's day or of one `later`. */
export function dayBegins(day: string, later = 0) {
  const date = new Date(`${day}T00:00`);
  return date.setDate(date.getDate() + later) / 1000;
}

/** As a date input holds it. */
export const dayOf = (date: Date) => date.toLocaleDateString("sv");
