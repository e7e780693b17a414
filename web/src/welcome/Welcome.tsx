import { Box, Button, Group, Stack, Text, Title } from "@mantine/core";
import { useLocation } from "wouter";
import { Notice } from "../look/Notice";
import { LanguageSwitch } from "../settings/LanguageSwitch";
import { AddModel } from "../settings/models/AddModel";
import { fromServer } from "../words/explain";
import { words } from "../words/language";

const t = words({
  title: ["Welcome to Deskhand", "欢迎使用 Deskhand"],
  about: ["Choose a model to work with. You can change it later.", "先选择一个模型，之后可以随时更换。"],
  start: ["Test and start", "测试并开始"],
  later: ["Later", "稍后设置"],
});

export default function Welcome({ problem, onSkip }: { problem: string | null; onSkip: () => void }) {
  const [, navigate] = useLocation();
  return (
    <Box component="main" h="100%" style={{ overflowY: "auto" }}>
      <Group justify="flex-end" gap="xs" p="md">
        <LanguageSwitch size="xs" />
        <Button variant="subtle" color="gray" c="dimmed" size="xs" onClick={onSkip}>
          {t.later}
        </Button>
      </Group>
      <Stack maw={560} mx="auto" px="md" pt={{ base: 0, sm: "4vh" }} pb="xl" gap="xl">
        <Stack gap={6}>
          <img src="/icon.svg" alt="" width={44} height={44} />
          <Title order={1} size="h2" mt="xs">
            {t.title}
          </Title>
          <Text c="dimmed">{t.about}</Text>
        </Stack>
        {problem && <Notice tone="warn">{fromServer(problem)}</Notice>}
        <AddModel action={t.start} onDone={() => navigate("/", { replace: true })} />
      </Stack>
    </Box>
  );
}
