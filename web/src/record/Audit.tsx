import { useDidUpdate } from "@mantine/hooks";
import { api } from "../api/client";
import { useTask } from "../task/useTask";
import { words } from "../words/language";
import { RecordedEvent } from "./audit/RecordedEvent";
import { RecordedStep } from "./audit/RecordedStep";
import { Summary } from "./audit/Summary";
import { useSource } from "./audited";
import { Awaited, Column, More } from "./Column";
import { Rail } from "./Rail";
import { useLivePages } from "./useLivePages";
import { useVerdict, Verdict } from "./Verdict";

const t = words({ record: ["Record", "记录"], later: ["Show later entries", "显示后面的记录"] });

export function Audit({ id }: { id: string }) {
  return (
    <Column label={t.record}>
      <Entries id={id} />
    </Column>
  );
}

export function Entries({ id }: { id: string }) {
  const { own, through } = useSource();
  const query = useLivePages(id, "record", (after) =>
    api.GET("/api/tasks/{id}/record", { params: { path: { id }, query: { after } }, ...through }),
  );
  const verdict = useVerdict(id);
  const task = useTask(id, undefined, own).data;
  // A check reads the whole chain, so it is not made again at every step of a running task.
  useDidUpdate(() => void verdict.refetch(), [task?.state === "running" || task?.seq]);
  return (
    <>
      {verdict.data && !verdict.isError ? (
        <Verdict
          id={id}
          verdict={verdict.data}
          checking={verdict.isFetching}
          onCheck={() => verdict.refetch()}
        />
      ) : (
        query.isSuccess && <Awaited query={verdict} />
      )}
      {!query.isSuccess && <Awaited query={query} />}
      {query.isSuccess && <Summary id={id} />}
      <Rail>
        {query.data?.pages.flatMap(({ entries, workspace }) =>
          entries.map((entry) =>
            entry.kind === "step" ? (
              <RecordedStep key={`step ${entry.n}`} id={id} step={entry} workspace={workspace} />
            ) : (
              <RecordedEvent key={entry.seq} event={entry} />
            ),
          ),
        )}
      </Rail>
      <More query={query}>{t.later}</More>
    </>
  );
}
