import { Button, Group, PasswordInput, Stack, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Plus } from "lucide-react";
import { type ChangeEvent, useState } from "react";
import { $api, type Schemas } from "../api/client";
import { refresh } from "../api/queries";
import { maintained } from "../api/session";
import { common } from "../words/common";
import { words } from "../words/language";
import { confirmLoss, Dialog, Empty, Failed, IN_PLACE, Loaded, Panel, Row } from "./parts";

const t = words({
  credentials: ["Stored credentials", "已保存的凭据"],
  credentialsAbout: [
    "The agent fills one in by its name, only on its own site. No model sees the password.",
    "智能体按名称填入凭据，且只在对应网站上填入。模型看不到密码。",
  ],
  none: ["Add one, and the agent can sign in while you are away.", "添加后，你不在时智能体也能自行登录。"],
  add: ["Add a credential", "添加凭据"],
  name: ["Name", "名称"],
  nameAbout: ["Small letters, digits and hyphens.", "由小写字母、数字和连字符组成。"],
  site: ["Address of the sign-in page", "登录页网址"],
  user: ["User name", "用户名"],
  password: ["Password", "密码"],
  edit: ["Edit", "编辑"],
  editOf: [(name: string) => `Edit ${name}`, (name: string) => `编辑 ${name}`],
  remove: ["Remove", "移除"],
  removeOf: [(name: string) => `Remove ${name}`, (name: string) => `移除 ${name}`],
  removing: [
    "Its password is deleted. The browser stays signed in until you clear that login.",
    "其密码将被删除。清除登录状态之前，浏览器仍保持登录。",
  ],
  logins: ["Logins", "登录状态"],
  loginsAbout: [
    "The agent has a browser of its own, apart from yours. It keeps these sites' cookies between tasks.",
    "智能体使用自己的浏览器，与你的互不相干。这些网站的 Cookie 会在任务之间保留。",
  ],
  signedOut: ["It is signed in nowhere.", "尚未登录任何网站。"],
  clear: ["Clear", "清除"],
  clearOf: [(site: string) => `Clear ${site}`, (site: string) => `清除 ${site}`],
  clearAll: ["Clear all", "全部清除"],
  clearing: [
    "The agent is signed out there, also in tasks that are running. Stored credentials stay.",
    "智能体将退出登录，正在运行的任务也不例外。已保存的凭据不受影响。",
  ],
});

type Credential = Schemas["Credential"];

export default function Browser() {
  const [adding, dialog] = useDisclosure();
  const logins = $api.useQuery("get", "/api/browser/logins", undefined, { enabled: !maintained });
  const add = (
    <Button size="xs" leftSection={<Plus size={16} />} onClick={dialog.open}>
      {t.add}
    </Button>
  );
  return (
    <>
      <Loaded query={$api.useQuery("get", "/api/credentials")}>
        {(stored) => (
          <Panel title={t.credentials} about={t.credentialsAbout} action={add}>
            {stored.map((each) => (
              <CredentialRow key={each.name} credential={each} />
            ))}
            {stored.length === 0 && <Empty>{t.none}</Empty>}
          </Panel>
        )}
      </Loaded>
      {!maintained && <Loaded query={logins}>{(sites) => <Logins sites={sites} />}</Loaded>}
      <Dialog title={t.add} opened={adding} onClose={dialog.close}>
        <Form onDone={dialog.close} />
      </Dialog>
    </>
  );
}

function CredentialRow({ credential }: { credential: Credential }) {
  const { name, site, user } = credential;
  const [editing, dialog] = useDisclosure();
  const removal = $api.useMutation("delete", "/api/credentials/{name}", {
    onSettled: () => refresh("/api/credentials"),
  });
  const remove = () => removal.mutate({ params: { path: { name } } });
  return (
    <Row name={name} about={[site, user].filter(Boolean).join(" · ")} wide>
      <Button variant="default" size="xs" aria-label={t.editOf(name)} onClick={dialog.open}>
        {t.edit}
      </Button>
      <Button
        variant="default"
        size="xs"
        aria-label={t.removeOf(name)}
        onClick={() => confirmLoss(t.removeOf(name), t.removing, t.remove, remove)}
      >
        {t.remove}
      </Button>
      <Dialog title={name} opened={editing} onClose={dialog.close}>
        <Form editing={credential} onDone={dialog.close} />
      </Dialog>
    </Row>
  );
}

function Form({ editing, onDone }: { editing?: Credential; onDone: () => void }) {
  const [draft, setDraft] = useState({ name: "", site: "", user: "", ...editing, password: "" });
  const saving = $api.useMutation("put", "/api/credentials", {
    ...IN_PLACE,
    onSuccess: () => refresh("/api/credentials").then(onDone),
  });
  const field = (key: keyof typeof draft) => ({
    label: t[key],
    value: draft[key],
    autoComplete: "off",
    onChange: (event: ChangeEvent<HTMLInputElement>) =>
      setDraft({ ...draft, [key]: event.currentTarget.value }),
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        saving.mutate({ body: draft });
      }}
    >
      <Stack>
        {!editing && (
          <TextInput required data-autofocus description={t.nameAbout} placeholder="erp" {...field("name")} />
        )}
        <TextInput required placeholder="https://erp.example.com" {...field("site")} />
        <TextInput {...field("user")} />
        <PasswordInput required {...field("password")} autoComplete="new-password" />
        <Failed error={saving.error} />
        <Group gap="xs" justify="flex-end">
          <Button variant="default" onClick={onDone}>
            {common.cancel}
          </Button>
          <Button type="submit" loading={saving.isPending}>
            {common.save}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

function Logins({ sites }: { sites: string[] }) {
  const clearing = $api.useMutation("delete", "/api/browser/logins", {
    onSettled: () => refresh("/api/browser/logins"),
  });
  const clear = (title: string, site?: string) =>
    confirmLoss(title, t.clearing, t.clear, () => clearing.mutate({ params: { query: { site } } }));
  const all = sites.length > 0 && (
    <Button variant="default" size="xs" onClick={() => clear(t.clearAll)}>
      {t.clearAll}
    </Button>
  );
  return (
    <Panel title={t.logins} about={t.loginsAbout} action={all}>
      {sites.map((site) => (
        <Row key={site} name={site}>
          <Button
            variant="default"
            size="xs"
            aria-label={t.clearOf(site)}
            onClick={() => clear(t.clearOf(site), site)}
          >
            {t.clear}
          </Button>
        </Row>
      ))}
      {sites.length === 0 && <Empty>{t.signedOut}</Empty>}
    </Panel>
  );
}
