import { Drawer } from "@mantine/core";
import { type ReactNode, useMemo, useState } from "react";
import { useLocation } from "wouter";
import { useConnected, useSharedSettings } from "../api/changes";
import { remembered } from "../look/remembered";
import { useIsPhone } from "../look/screen";
import { useHasDesk } from "../organisation/useMe";
import { RecordingBar } from "../recordings/Bar";
import { unreachable } from "../words/explain";
import { words } from "../words/language";
import { Boundary } from "./Boundary";
import css from "./Frame.module.css";
import { SideContext } from "./side";
import { TopBar } from "./TopBar";

const t = words({ tasks: ["Tasks", "任务"] });
const unfolded = remembered("sidebar", true);

export function Frame({ side, children }: { side: ReactNode; children: ReactNode }) {
  const phone = useIsPhone();
  const [location] = useLocation();
  const [drawnAt, setDrawnAt] = useState<string | null>(null);
  if (drawnAt !== null && drawnAt !== location) setDrawnAt(null);
  const wide = unfolded.use();
  const shown = phone ? drawnAt !== null : wide;
  const state = useMemo(
    () => ({ shown, toggle: () => (phone ? setDrawnAt(shown ? null : location) : unfolded.set(!shown)) }),
    [shown, phone, location],
  );
  const hasDesk = useHasDesk();
  const connected = useConnected();
  useSharedSettings();

  return (
    <SideContext value={state}>
      <div className={css.frame}>
        {phone ? (
          <Drawer.Root opened={shown} onClose={state.toggle} size={300}>
            <Drawer.Overlay />
            <Drawer.Content aria-label={t.tasks} classNames={{ content: css.drawer }}>
              {side}
            </Drawer.Content>
          </Drawer.Root>
        ) : (
          <nav className={css.side} aria-label={t.tasks} hidden={!shown}>
            {side}
          </nav>
        )}
        <main className={css.main}>
          {!connected && (
            <div role="alert" className={css.lost}>
              {unreachable()}
            </div>
          )}
          {hasDesk && <RecordingBar />}
          <Boundary resetBy={location} top={<TopBar />}>
            {children}
          </Boundary>
        </main>
      </div>
    </SideContext>
  );
}
