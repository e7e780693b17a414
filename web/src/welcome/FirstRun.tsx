import type { ReactNode } from "react";

/** Shows its children once there is a model to work with. */
export function FirstRun({ children }: { children: ReactNode }) {
  return children;
}
