import { lazy, Suspense } from "react";
import { Redirect, Route, Switch } from "wouter";
import { $api } from "../api/client";
import { Home } from "../home/Home";
import { Inbox } from "../inbox/Inbox";
import { KeepInbox } from "../inbox/useInbox";
import { Organisation } from "../organisation/Organisation";
import { useHasDesk, useMay, useMe } from "../organisation/useMe";
import { Search } from "../search/Search";
import { Settings } from "../settings/Settings";
import { TaskPage } from "../task/TaskPage";
import { Everywhere } from "../tasks/Everywhere";
import { Sidebar } from "../tasks/Sidebar";
import { FirstRun } from "../welcome/FirstRun";
import { Unready } from "../welcome/Unready";
import { language, locale } from "../words/language";
import { Frame } from "./Frame";

const Tokens = lazy(() => import("../organisation/Tokens"));
const Returning = lazy(() => import("../settings/connectors/Returning"));
const Schedules = lazy(() => import("../schedules/Schedules"));
const Recordings = lazy(() => import("../recordings/Recordings"));
const RecordingPage = lazy(() => import("../recordings/RecordingPage"));
const StartShowing = lazy(() => import("../showing/Start"));
const JobPage = lazy(() => import("../schedules/JobPage"));

const OF_ACCOUNTS = (
  <>
    <Route path="/organisation/:section?">{({ section }) => <Organisation section={section} />}</Route>
    <Route path="/tokens">
      <Suspense>
        <Tokens />
      </Suspense>
    </Route>
  </>
);

/** For someone who only audits, approves or administers. */
function WithoutDesk() {
  const approves = useMay("approver");
  return (
    <Frame side={<Sidebar />}>
      <Switch>
        {OF_ACCOUNTS}
        {approves && <Route path="/inbox/:id?">{({ id }) => <Inbox opened={Number(id)} />}</Route>}
        <Redirect to="/organisation" replace />
      </Switch>
      {approves && <KeepInbox />}
    </Frame>
  );
}

export function Shell() {
  const spoken = language.use();
  const [me, hasDesk] = [useMe(), useHasDesk()];
  const { error } = $api.useQuery("get", "/api/me", {}, { enabled: !me, refetchInterval: 2000 });
  document.documentElement.lang = locale();
  if (!hasDesk) return me ? <WithoutDesk key={spoken} /> : Boolean(error) && <Unready error={error} />;
  return (
    <FirstRun key={spoken}>
      <Frame side={<Sidebar />}>
        <Switch>
          <Route path="/tasks/:id/:view?">
            {({ id, view }) => <TaskPage key={id} id={id} view={view} />}
          </Route>
          <Route path="/inbox/:id?">{({ id }) => <Inbox opened={Number(id)} />}</Route>
          <Route path="/schedules/:id?">
            {({ id }) => <Suspense>{id ? <JobPage key={id} id={id} /> : <Schedules />}</Suspense>}
          </Route>
          <Route path="/recordings/:id?">
            {({ id }) => <Suspense>{id ? <RecordingPage key={id} id={id} /> : <Recordings />}</Suspense>}
          </Route>
          <Route path="/record">
            <Suspense>
              <StartShowing />
            </Suspense>
          </Route>
          {OF_ACCOUNTS}
          <Route path="/connected/:name/:issuer">
            {({ name }) => (
              <Suspense>
                <Returning name={name} />
              </Suspense>
            )}
          </Route>
          <Route path="/settings/:section?">{({ section }) => <Settings section={section} />}</Route>
          <Route>
            <Home />
          </Route>
        </Switch>
      </Frame>
      <Search />
      <Everywhere />
      <KeepInbox />
    </FirstRun>
  );
}
