import { lazy, type ReactNode, Suspense, useState } from "react";
import { $api, Failure } from "../api/client";
import { useConfined } from "../organisation/useConfined";
import { useOwnBounds } from "../policy/useBounds";
import { Unready } from "./Unready";

const Welcome = lazy(() => import("./Welcome"));

// Outside React, since a change of language draws everything anew. Removing the last model locks no one out.
// Recording and replaying need no model, so neither a link to them nor a reload in a meeting ends at the welcome.
const LATER = "deskhand.later";
let entered = Boolean(sessionStorage.getItem(LATER)) || /^\/(tasks|record)/.test(location.pathname);

/** Shows its children once there is a model to work with, and says why when the settings do not load. */
export function FirstRun({ children }: { children: ReactNode }) {
  const { data, error } = $api.useQuery(
    "get",
    "/api/models",
    {},
    { refetchInterval: ({ state }) => Boolean(state.error) && 2000 },
  );
  const [skipped, setSkipped] = useState(false);
  const confined = useConfined();
  // Choosing a model does not help where the policy bars it, and must not hide the screen that says why.
  const barred = useOwnBounds().data?.in_force && data?.unusable.length;
  entered ||= confined || Boolean(barred) || skipped || Boolean(data?.models.length);
  if (entered && data?.models.length === 0) sessionStorage.setItem(LATER, "yes");

  // While nothing has loaded, each new attempt clears the error.
  const [last, setLast] = useState<unknown>(null);
  const failure: unknown = error ?? (data ? null : last);
  if (failure !== last) setLast(failure);

  return (
    <>
      {entered ? (
        children
      ) : (
        <Suspense>{data && <Welcome problem={data.problem} onSkip={() => setSkipped(true)} />}</Suspense>
      )}
      {(entered ? failure instanceof Failure : Boolean(failure)) && <Unready error={failure} />}
    </>
  );
}
