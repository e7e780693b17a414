import { NewTaskComposer } from "../composer/Composer";
import { TopBar } from "../shell/TopBar";

export function Home() {
  return (
    <>
      <TopBar />
      <NewTaskComposer />
    </>
  );
}
