import { Button, Center, Code, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { useActionState } from "react";
import { signIn } from "../api/session";
import { words } from "../words/language";

const t = words({
  title: ["Sign in to Deskhand", "登录 Deskhand"],
  how: [
    "Run this on your computer, and the app opens signed in:",
    "在你的电脑上运行以下命令，应用会自动登录并打开：",
  ],
  token: ["Or enter the API token", "或输入 API 令牌"],
  wrong: ["That is not the token.", "令牌不正确。"],
  go: ["Sign in", "登录"],
});

export function SignedOut() {
  const [refused, submit, busy] = useActionState(
    async (_: boolean, form: FormData) => !(await signIn(String(form.get("token")).trim())),
    false,
  );
  return (
    <Center component="main" h="100%" p="lg">
      <form action={submit}>
        <Stack maw={380}>
          <img src="/icon.svg" alt="" width={44} height={44} />
          <Title order={1} size="h2">
            {t.title}
          </Title>
          <Text c="dimmed">{t.how}</Text>
          <Code block>deskhand</Code>
          <PasswordInput
            name="token"
            label={t.token}
            error={refused && t.wrong}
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
