import { Upload } from "lucide-react";
import { type ReactNode, type RefObject, useState } from "react";
import { Notice } from "../look/Notice";
import { mayInterject, mayInterrupt } from "../look/preferences";
import { Dictate } from "../sound/Dictate";
import { explain } from "../words/explain";
import { words } from "../words/language";
import { Actions } from "./Actions";
import { Attachments } from "./Attachments";
import { attach } from "./attaching";
import { CheckDialog } from "./CheckDialog";
import css from "./Composer.module.css";
import type { DraftStore, Setup } from "./draft";
import { Editor, typeInto } from "./Editor";
import { ModeSwitch, PlusMenu } from "./Modes";
import { FileNotices } from "./Notices";
import { AccessPicker, ModelPicker } from "./Pickers";
import { useDropping } from "./useDropping";
import { useNames } from "./useNames";
import { type Message, useSending } from "./useSending";

const t = words({
  drop: ["Drop to copy into the workspace", "松开即可复制到工作区"],
  unsent: [(why: string) => `Not sent. ${why}`, (why: string) => `未发送。${why}`],
});

type Props<Answer> = {
  input: RefObject<HTMLTextAreaElement | null>;
  store: DraftStore;
  /** Left out, it is the default one. */
  workspace?: string;
  setup: Setup;
  vision: boolean;
  placeholder: string;
  roomy?: boolean;
  locked?: boolean;
  running?: boolean;
  /** Shows the workspace. */
  place: ReactNode;
  gauge?: ReactNode;
  notices?: ReactNode;
  send: (message: Message) => Promise<Answer>;
  onSent?: (answer: Answer) => void;
  onStop?: () => void;
};

/** Where a message is written, on Home and in a task. */
export function Input<Answer>(props: Props<Answer>) {
  const { input, store, workspace, setup, roomy = false, locked = false, running = false, onStop } = props;
  const draft = store.use();
  const sending = useSending(store, workspace, props.send);
  const { chips, files } = useNames(draft.text, workspace);
  const [checking, setChecking] = useState(false);
  const [interjects, interrupts] = [mayInterject.use(), mayInterrupt.use()];
  const works = setup.mode !== "chat";
  const changes = works && setup.mode !== "ask";
  const checks = changes ? draft.checks : [];
  const written = Boolean(draft.text.trim() || draft.attachments.length);

  function submit(interrupt: boolean) {
    if (written && !sending.isPending) sending.mutate({ interrupt, checks }, { onSuccess: props.onSent });
    input.current?.focus();
  }
  const onSend = running && !interjects ? undefined : () => submit(false);
  const onInterrupt = running && interrupts ? () => submit(true) : undefined;
  const onChoose = (choice: Partial<Setup>) => store.set({ chosen: { ...draft.chosen, ...choice } });
  const onMode = (mode: Setup["mode"]) => onChoose({ mode });
  const onExpert = (expert: string) => onChoose({ expert });
  const choosing = { mode: setup.mode, expert: setup.expert, locked, onMode, onExpert };

  function onFiles(given: File[]) {
    attach(store, given, workspace);
    input.current?.focus();
  }
  const dropping = useDropping(onFiles);

  function onBegin(sign: string) {
    if (!input.current) return;
    const end = input.current.selectionEnd;
    typeInto(input.current, /\S/.test(draft.text[end - 1] ?? "") ? ` ${sign}` : sign, end, end);
  }

  function onDictated(text: string) {
    if (!input.current) return;
    const { selectionEnd: end, value } = input.current;
    typeInto(input.current, /[!-~]/.test(value[end - 1] ?? "") ? ` ${text}` : text, end, end);
  }
  const problems = new Set(draft.attachments.flatMap(({ problem }) => problem ?? []));
  const failure = sending.error && explain(sending.error);

  return (
    <div className={css.composer} data-roomy={roomy || undefined}>
      <div className={css.notices} aria-live="polite">
        {props.notices}
        <FileNotices
          attachments={draft.attachments}
          named={files}
          namesAny={chips.length > 0}
          setup={setup}
          vision={props.vision}
          onWork={locked ? undefined : () => onMode("agent")}
        />
        {[...problems].map(
          (problem) =>
            problem !== failure && (
              <Notice slim key={problem} tone="bad">
                {problem}
              </Notice>
            ),
        )}
        {failure && (
          <Notice slim tone="bad">
            {t.unsent(failure)}
          </Notice>
        )}
      </div>
      <div className={css.box}>
        <Attachments store={store} checks={checks} />
        <Editor
          input={input}
          text={draft.text}
          chips={works ? chips : []}
          placeholder={props.placeholder}
          workspace={workspace}
          expert={setup.expert}
          suggests={works}
          roomy={roomy}
          onChange={(text) => {
            store.set({ text });
            if (sending.isError) sending.reset();
          }}
          onEnter={(withControl) => ((withControl && onInterrupt) || onSend || onStop)?.()}
          onFiles={onFiles}
        />
        <div className={css.tools}>
          <PlusMenu
            {...choosing}
            onFiles={onFiles}
            onBegin={onBegin}
            onClose={() => input.current?.focus()}
            onCheck={changes ? () => setChecking(true) : undefined}
          />
          <ModeSwitch {...choosing} />
          <div className={css.actions}>
            <Dictate onText={onDictated} />
            <Actions sending={sending.isPending} {...{ running, written, onSend, onInterrupt, onStop }} />
          </div>
        </div>
        {dropping && (
          <div className={css.drop}>
            <Upload size={18} />
            {t.drop}
          </div>
        )}
      </div>
      <div className={css.under}>
        {works && props.place}
        {works && <AccessPicker setup={setup} locked={locked} onChoose={onChoose} />}
        <span className={css.gap} />
        <ModelPicker setup={setup} locked={locked} onChoose={onChoose} />
        {props.gauge}
      </div>
      {checking && (
        <CheckDialog
          onAdd={(check) => store.set({ checks: [...new Set([...draft.checks, check])] })}
          onClose={() => {
            setChecking(false);
            setTimeout(() => input.current?.focus());
          }}
        />
      )}
    </div>
  );
}
