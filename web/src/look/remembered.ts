import { useSyncExternalStore } from "react";

/** A value that this browser keeps, the same in all its tabs. It can be read outside React too. */
export function remembered<T>(name: string, usual: T) {
  const key = `deskhand.${name}`;
  const listeners = new Set<() => void>();
  let value = read();

  function read(): T {
    try {
      return JSON.parse(localStorage.getItem(key) ?? "");
    } catch {
      return usual;
    }
  }
  function become(next: T) {
    value = next;
    for (const listener of listeners) listener();
  }
  function subscribe(listener: () => void) {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }
  addEventListener("storage", (event) => event.key === key && become(read()));

  return {
    get: () => value,
    set(next: T) {
      localStorage.setItem(key, JSON.stringify(next));
      become(next);
    },
    use: () => useSyncExternalStore(subscribe, () => value),
  };
}
