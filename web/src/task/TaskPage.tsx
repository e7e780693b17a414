import { Button, Center, Drawer, SegmentedControl, Stack, Text, Title } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { lazy, Suspense, useCallback, useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { useChanges } from "../api/changes";
import { Failure } from "../api/client";
import { TaskComposer } from "../composer/Composer";
import { Conversation } from "../conversation/Conversation";
import { useWatching } from "../inbox/useWatching";
import { useIsPhone } from "../look/screen";
import { Preview } from "../preview/Preview";
import { Audit } from "../record/Audit";
import { Changes } from "../record/Changes";
import { UnlessAltered } from "../record/Verdict";
import { ScreenButtons } from "../screen/Buttons";
import { Screen } from "../screen/Screen";
import { useShowing } from "../screen/useShowing";
import { TopBar } from "../shell/TopBar";
import { useTitle } from "../shell/useTitle";
import { Ended } from "../showing/Ended";
import { MakeSkill } from "../showing/MakeSkill";
import { TaskMenu } from "../tasks/TaskMenu";
import { explain } from "../words/explain";
import { words } from "../words/language";
import { PartOf } from "./PartOf";
import css from "./TaskPage.module.css";
import { useTask } from "./useTask";

const Live = lazy(() => import("../showing/Live"));
const Review = lazy(() => import("../showing/Review"));

const t = words({
  view: ["View", "视图"],
  conversation: ["Conversation", "对话"],
  changes: ["Changes", "改动"],
  record: ["Record", "记录"],
  preview: ["Preview", "预览"],
  screen: ["Screen", "屏幕"],
  home: ["Start a new task", "新建任务"],
});
const VIEWS = ["conversation", "changes", "record"] as const;

export function TaskPage({ id, view: named }: { id: string; view?: string }) {
  const { data: task, error, refetch } = useTask(id);
  useChanges(() => void refetch());
  useWatching(task?.id);
  const view = named === "skill" ? named : (VIEWS.find((each) => each === named) ?? "conversation");
  const [, navigate] = useLocation();
  const [search] = useSearchParams();
  const [file, setFile] = useState<string | null>(null);
  const close = useCallback(() => setFile(null), []);
  const [watching, watch] = useShowing(task);
  const phone = useIsPhone();
  const roomy = useMediaQuery("(min-width: 70em)", true, { getInitialValueInEffect: false });
  useTitle(task?.title);

  const deleted = error instanceof Failure && error.status === 404;
  if (error && (deleted || !task)) return <Unopened id={id} error={error} />;
  const views = (
    <SegmentedControl
      aria-label={t.view}
      size="xs"
      flex="none"
      mx={phone ? "md" : 0}
      value={view}
      data={VIEWS.map((value) => ({ value, label: t[value] }))}
      onChange={(value) => navigate(`/tasks/${id}${value === "conversation" ? "" : `/${value}`}`)}
    />
  );
  const showing = Boolean(task?.demonstration && task.waiting === "takeover");
  const screen = task && view !== "skill" && !task.own_desktop && watching(roomy) && (
    <Screen task={task} covering={!roomy} onClose={() => watch(false)} />
  );
  const preview = file ? <Preview key={file} id={id} path={file} onClose={close} /> : screen;
  // The job is done in the picture, which gets all the room that the notes can spare.
  const cramped = showing && view === "conversation" && Boolean(screen) && !file;
  const label = file ? t.preview : t.screen;
  const showScreen = () => {
    close();
    watch(true);
  };
  return (
    <div className={css.page}>
      <div className={css.column}>
        <TopBar>
          <Title order={1} size="sm" className={css.title}>
            {task?.title ?? "…"}
          </Title>
          {!phone && !cramped && views}
          {task?.repeatable && view !== "skill" && <MakeSkill id={id} narrow={phone || Boolean(preview)} />}
          {task && view !== "skill" && !task.own_desktop && (
            <ScreenButtons task={task} onWatch={preview && !file ? undefined : showScreen} />
          )}
          {!task?.parent && <TaskMenu id={id} />}
        </TopBar>
        {phone && views}
        <Suspense>
          {view === "skill" && task && <Review task={task} />}
          {view === "conversation" && task && showing && <Live task={task} alone={!screen} />}
        </Suspense>
        {view === "conversation" && !showing && (
          <>
            <Conversation id={id} focus={Number(search.get("at")) || undefined} onOpenFile={setFile} />
            {task?.parent ? (
              <PartOf parent={task.parent} />
            ) : task?.demonstration ? (
              <Ended task={task} />
            ) : (
              <TaskComposer id={id} />
            )}
          </>
        )}
        {view === "changes" && <Changes id={id} onOpenFile={setFile} />}
        {view === "record" && <Audit id={id} />}
      </div>
      {preview && roomy && (
        <aside
          className={css.panel}
          data-wide={!file || undefined}
          data-widest={cramped || undefined}
          aria-label={label}
        >
          {preview}
        </aside>
      )}
      {preview && !roomy && (
        <Drawer.Root
          opened
          onClose={file ? close : () => watch(false)}
          closeOnEscape={Boolean(file)}
          position="right"
          size={phone ? "100%" : "80%"}
        >
          <Drawer.Overlay />
          <Drawer.Content aria-label={label}>{preview}</Drawer.Content>
        </Drawer.Root>
      )}
    </div>
  );
}

function Unopened({ id, error }: { id: string; error: unknown }) {
  return (
    <>
      <TopBar />
      <Center flex={1} p="lg">
        <Stack align="center" maw="var(--column)">
          <UnlessAltered id={id}>
            <Text role="alert">{explain(error)}</Text>
          </UnlessAltered>
          <Button component={Link} href="/" variant="default">
            {t.home}
          </Button>
        </Stack>
      </Center>
    </>
  );
}
