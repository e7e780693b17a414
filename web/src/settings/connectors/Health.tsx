import { Button } from "@mantine/core";
import { $api } from "../../api/client";
import { maintained, SIGNING_IN_FOR } from "../../api/session";
import { useAtTheHub } from "../../devices/useDevices";
import { Notice } from "../../look/Notice";
import { useConfined } from "../../organisation/useConfined";
import { fromServer } from "../../words/explain";
import { words } from "../../words/language";
import { Tag } from "../parts";
import { type Connector, named, reloading } from "./queries";

const healths = words({
  ok: ["Works", "正常"],
  untried: ["Not tried yet", "尚未测试"],
  sign_in: ["Wants a sign-in", "需要登录"],
  down: ["Down", "不可用"],
  off: ["Off", "已停用"],
});
const t = words({
  signIn: ["Sign in", "登录"],
  page: ["Open the sign-in page", "打开登录页面"],
  own: ["Sign in with your own account there.", "请用你在该服务的账号登录。"],
  how: [
    "Sign in, in a browser on the computer that runs Deskhand.",
    "请在运行 Deskhand 的电脑上用浏览器登录。",
  ],
});
const TONES = { ok: "good", untried: undefined, sign_in: "warn", down: "bad", off: undefined } as const;

export function HealthTag({ health }: { health: Connector["health"] }) {
  return <Tag tone={TONES[health]}>{healths[health]}</Tag>;
}

/** On a shared server the sign-in page comes back to the app, in this same tab. */
function SignInHere({ name, problem }: { name: string; problem: string }) {
  const { mutate, isPending } = $api.useMutation("post", "/api/connectors/{name}/authorization");
  function begin() {
    sessionStorage.setItem(SIGNING_IN_FOR, maintained ?? "");
    mutate(named(name), { onSuccess: ({ url }) => location.assign(url) });
  }
  const action = (
    <Button size="xs" loading={isPending} onClick={begin}>
      {t.signIn}
    </Button>
  );
  return (
    <Notice tone="warn" actions={action}>
      {problem.includes("mcp login") ? t.own : fromServer(problem)}
    </Notice>
  );
}

export function Trouble({ connector: { name, health, problem } }: { connector: Connector }) {
  const signIn = $api.useMutation("post", "/api/connectors/{name}/sign-in", reloading);
  const atTheHub = useAtTheHub();
  const confined = useConfined();
  if (health !== "sign_in") return <Notice tone="warn">{fromServer(problem)}</Notice>;
  if (confined) return <SignInHere name={name} problem={problem} />;
  // A browser may block a window that opens after a wait, so the address is also a link.
  const begin = () =>
    signIn.mutate(named(name), { onSuccess: ({ url }) => window.open(url, "_blank", "noopener") });
  const actions = (
    <>
      {signIn.data && (
        <Button
          size="xs"
          variant="default"
          component="a"
          href={signIn.data.url}
          target="_blank"
          rel="noreferrer"
        >
          {t.page}
        </Button>
      )}
      <Button size="xs" loading={signIn.isPending} onClick={begin}>
        {t.signIn}
      </Button>
    </>
  );
  return (
    <Notice tone="warn" actions={atTheHub && actions}>
      {problem.includes("mcp login") ? t.how : fromServer(problem)}
    </Notice>
  );
}
