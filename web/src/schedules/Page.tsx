import type { ComponentProps } from "react";
import { Page as Plain } from "../shell/Page";
import { useJobChanges } from "./jobs";

export function Page(props: ComponentProps<typeof Plain>) {
  useJobChanges();
  return <Plain {...props} />;
}
