import { TopBar } from "../shell/TopBar";

export function Home() {
  return <TopBar />;
}
