import { lazy, Suspense } from "react";
import { Route, Switch } from "wouter";
import { Home } from "../home/Home";
import { Inbox } from "../inbox/Inbox";
import { KeepInbox } from "../inbox/useInbox";
import { Search } from "../search/Search";
import { Settings } from "../settings/Settings";
import { TaskPage } from "../task/TaskPage";
import { Everywhere } from "../tasks/Everywhere";
import { Sidebar } from "../tasks/Sidebar";
import { FirstRun } from "../welcome/FirstRun";
import { language, locale } from "../words/language";
import { Frame } from "./Frame";

const Organisation = lazy(() => import("../organisation/Organisation"));
const Schedules = lazy(() => import("../schedules/Schedules"));
const Recordings = lazy(() => import("../recordings/Recordings"));
const RecordingPage = lazy(() => import("../recordings/RecordingPage"));
const StartShowing = lazy(() => import("../showing/Start"));
const JobPage = lazy(() => import("../schedules/JobPage"));

export function Shell() {
  const spoken = language.use();
  document.documentElement.lang = locale();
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
          <Route path="/organisation/:section?">
            {({ section }) => (
              <Suspense>
                <Organisation section={section} />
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
