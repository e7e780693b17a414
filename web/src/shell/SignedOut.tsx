import { Button, Center, Code, PasswordInput, Stack, Text, TextInput, Title } from "@mantine/core";
import { useActionState } from "react";
import { fromAfar } from "../api/hearing";
import { linkRefused, type Refusal, signIn } from "../api/session";
import { unreachable } from "../words/explain";
import { words } from "../words/language";

const here = words({
  title: ["Sign in to Deskhand", "登录 Deskhand"],
  how: [
    "Run this on your computer, and the app opens signed in:",
    "在你的电脑上运行以下命令，应用会自动登录并打开：",
  ],
  secret: ["Or enter the API token", "或输入 API 令牌"],
  wrong: ["That is not the token.", "令牌不正确。"],
  go: ["Sign in", "登录"],
});
const afar = words({
  title: ["Pair this device", "配对此设备"],
  how: [
    "On your computer, open Settings → Devices and scan the QR code. This command shows one too:",
    "在电脑上打开“设置 → 设备”并扫描二维码。也可以用以下命令显示二维码：",
  ],
  secret: ["Or type its code", "或输入配对码"],
  wrong: ["That code is wrong, used or too old. Get a new one.", "配对码有误、已用过或已过期，请重新获取。"],
  go: ["Pair", "配对"],
});
const both = words({
  often: ["Too many wrong codes. Wait a minute, and try again.", "错误次数过多，请一分钟后再试。"],
});

export function SignedOut() {
  const [refused, submit, busy] = useActionState(
    (_: Refusal | null, form: FormData) => signIn(String(form.get("token")).trim()),
    fromAfar ? linkRefused : null,
  );
  const [t, Field] = fromAfar ? [afar, TextInput] : [here, PasswordInput];
  return (
    <Center component="main" h="100%" p="lg">
      <form action={submit}>
        <Stack maw={380}>
          <img src="/icon.svg" alt="" width={44} height={44} />
          <Title order={1} size="h2">
            {t.title}
          </Title>
          <Text c="dimmed">{t.how}</Text>
          <Code block>{fromAfar ? "deskhand device pair" : "deskhand"}</Code>
          <Field
            name="token"
            label={t.secret}
            error={refused && { wrong: t.wrong, often: both.often, unreachable: unreachable() }[refused]}
            autoCapitalize="none"
            spellCheck={false}
            required
            withAsterisk={false}
          />
          <Button type="submit" loading={busy}>
            {t.go}
          </Button>
        </Stack>
      </form>
    </Center>
  );
}
