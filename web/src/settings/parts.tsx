import { Anchor, Button, Group, Modal, Skeleton, Stack, Switch, Text, Title } from "@mantine/core";
import { modals } from "@mantine/modals";
import { ChevronDown, ChevronRight, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Notice, type Tone } from "../look/Notice";
import { useIsPhone } from "../look/screen";
import { common } from "../words/common";
import { explain } from "../words/explain";
import css from "./parts.module.css";

/** For a mutation whose failure is shown beside its form. */
export const IN_PLACE = { meta: { shownInPlace: true }, gcTime: 0 };

type PanelProps = {
  title: string;
  about?: ReactNode;
  action?: ReactNode;
  /** It holds cards, which have frames of their own. */
  bare?: boolean;
  children: ReactNode;
};

export function Panel({ title, about, action, bare, children }: PanelProps) {
  return (
    <Stack component="section" aria-label={title} gap="xs">
      <Group className={css.heading} justify="space-between" align="flex-end">
        <div className={css.about}>
          <Title order={2} size="md">
            {title}
          </Title>
          {about && (
            <Text size="sm" c="dimmed">
              {about}
            </Text>
          )}
        </div>
        {action && <div className={css.control}>{action}</div>}
      </Group>
      {bare ? children : <div className={css.panel}>{children}</div>}
    </Stack>
  );
}

/** A panel's main action. */
export function Add(props: { onClick: () => void; variant?: string; children: ReactNode }) {
  return <Button size="xs" leftSection={<Plus size={16} />} {...props} />;
}

type RowProps = {
  name: ReactNode;
  about?: ReactNode;
  below?: ReactNode;
  /** Its control goes under its name on a phone. */
  wide?: boolean;
  children?: ReactNode;
};

export function Row({ name, about, below, wide, children }: RowProps) {
  return (
    <div className={css.row} data-wide={wide}>
      <div className={css.about}>
        <Group gap={6} fz="sm" fw={500}>
          {name}
        </Group>
        {about && (
          <Text component="div" fz={13} c="dimmed" mt={2}>
            {about}
          </Text>
        )}
        {below && (
          <Stack gap={6} mt={8}>
            {below}
          </Stack>
        )}
      </div>
      {children && <div className={css.control}>{children}</div>}
    </div>
  );
}

export function Toggle(props: { name: string; about?: string; on: boolean; set: (on: boolean) => void }) {
  return (
    <Row name={props.name} about={props.about}>
      <Switch
        aria-label={props.name}
        withThumbIndicator={false}
        checked={props.on}
        onChange={(event) => props.set(event.currentTarget.checked)}
      />
    </Row>
  );
}

export function Empty({ children }: { children: ReactNode }) {
  return (
    <Text size="sm" c="dimmed" ta="center" px="md" py="lg">
      {children}
    </Text>
  );
}

export function Tag({ tone, children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className={css.tag} data-tone={tone}>
      {children}
    </span>
  );
}

type MoreProps = { name: string; open: boolean; onChange: (open: boolean) => void };

/** Shows or hides the fields of a form that few people need. */
export function More({ name, open, onChange }: MoreProps) {
  return (
    <Anchor
      component="button"
      type="button"
      size="sm"
      c="dimmed"
      w="fit-content"
      aria-expanded={open}
      onClick={() => onChange(!open)}
    >
      <Group component="span" gap={4}>
        {open ? <ChevronDown size={16} /> : <ChevronRight size={16} />}
        {name}
      </Group>
    </Anchor>
  );
}

export function Failed({ error }: { error: unknown }) {
  return error ? <Notice tone="bad">{explain(error)}</Notice> : null;
}

type SubmitProps = { name?: string; busy: boolean; disabled?: boolean; onCancel: () => void };

/** A form's last line. */
export function Submit({ name = common.save, busy, disabled, onCancel }: SubmitProps) {
  return (
    <Group justify="flex-end" gap="xs">
      <Button variant="default" onClick={onCancel}>
        {common.cancel}
      </Button>
      <Button type="submit" loading={busy} disabled={disabled}>
        {name}
      </Button>
    </Group>
  );
}

type Query<T> = { data: T | undefined; error: unknown; refetch: () => unknown };

export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ReactNode }) {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Skeleton h={120} radius="lg" role="status" aria-label={common.loading} />;
  return (
    <Stack gap="xs" align="flex-start">
      <Failed error={query.error} />
      <Button variant="default" size="xs" onClick={() => query.refetch()}>
        {common.retry}
      </Button>
    </Stack>
  );
}

type DialogProps = { title: ReactNode; opened: boolean; onClose: () => void; children: ReactNode };

export function Dialog(props: DialogProps) {
  // Escape also ends an input method's choice of characters, and must not cost a long text.
  const [written, setWritten] = useState(false);
  if (written && !props.opened) setWritten(false);
  return (
    <Modal
      closeOnEscape={!written}
      onInput={({ target }) => target instanceof HTMLTextAreaElement && setWritten(true)}
      className={css.dialog}
      size={600}
      fullScreen={useIsPhone()}
      closeOnClickOutside={false}
      closeButtonProps={{ "aria-label": common.close }}
      {...props}
    />
  );
}

export function confirmLoss(title: string, loss: string, yes: string, act: () => void) {
  modals.openConfirmModal({
    title,
    children: <Text size="sm">{loss}</Text>,
    centered: true,
    withCloseButton: false,
    labels: { confirm: yes, cancel: common.cancel },
    confirmProps: { color: "red.9" },
    onConfirm: act,
  });
}

/** A record of words as the options of a control. */
export const options = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));
