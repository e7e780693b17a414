import { Button, Code, Group, PasswordInput, Stack, Text, TextInput } from "@mantine/core";
import { type FormEvent, useEffect, useState } from "react";
import { $api, type Schemas } from "../../api/client";
import { refresh } from "../../api/queries";
import { Copy } from "../../conversation/Copy";
import { moment } from "../../words/figures";
import { words } from "../../words/language";
import { Failed, IN_PLACE, More } from "../parts";

export type Channel = Schemas["ChannelView"];

const t = words({
  more: ["More", "更多"],
  address: ["Server address", "服务器地址"],
  addressAbout: [
    "Only for a server other than the service's usual one.",
    "仅在不使用该服务的默认服务器时填写。",
  ],
  save: ["Test and save", "测试并保存"],
  how: [
    (bot: string) => `Send this code to ${bot || "the bot"} in a private chat:`,
    (bot: string) => `请私聊${bot ? ` ${bot}` : "机器人"}，发送以下代码：`,
  ],
  powers: ["Whoever sends it can run tasks as you can.", "发送此代码的人将能像你一样运行任务。"],
  once: [
    (when: string) => `It works once, until ${when}. This closes when it has arrived.`,
    (when: string) => `此代码只能使用一次，${when} 前有效。收到后，此窗口会自动关闭。`,
  ],
});

const steps: Partial<Record<string, string>> = words({
  telegram: [
    "In Telegram, send /newbot to @BotFather, and paste the token that it gives you.",
    "在 Telegram 中向 @BotFather 发送 /newbot，然后粘贴得到的令牌。",
  ],
  slack: [
    "Make an app at api.slack.com/apps, switch on Socket Mode, and install it in your workspace.",
    "在 api.slack.com/apps 创建应用，开启 Socket Mode，并安装到你的工作区。",
  ],
  feishu: [
    "Make a custom app with a bot at open.feishu.cn, and let it receive events by a long connection.",
    "在 open.feishu.cn 创建企业自建应用，添加机器人，并选择使用长连接接收事件。",
  ],
  dingtalk: [
    "Make an internal app with a robot in Stream mode at open-dev.dingtalk.com.",
    "在 open-dev.dingtalk.com 创建企业内部应用，添加机器人，并选择 Stream 模式。",
  ],
  wecom: [
    "In WeCom, make a smart robot in API mode with a long connection.",
    "在企业微信中创建智能机器人，选择 API 模式和长连接。",
  ],
});

type Props = { channel: Channel; onDone: () => void };

export function Keys({ channel, onDone }: Props) {
  const [secrets, setSecrets] = useState<Record<string, string>>({});
  const [address, setAddress] = useState(channel.address);
  const [more, setMore] = useState(Boolean(address));
  const saving = $api.useMutation("put", "/api/channels/{name}", {
    ...IN_PLACE,
    onSuccess: () => {
      onDone();
      return refresh("/api/channels");
    },
  });
  function save(event: FormEvent) {
    event.preventDefault();
    saving.mutate({ params: { path: { name: channel.name } }, body: { secrets, address } });
  }
  return (
    <Stack component="form" gap="sm" onSubmit={save}>
      <Text size="sm">{steps[channel.name]}</Text>
      {channel.secrets.map(({ name, label }) => (
        <PasswordInput
          key={name}
          label={label}
          autoComplete="off"
          value={secrets[name] ?? ""}
          onChange={({ target }) => setSecrets({ ...secrets, [name]: target.value })}
        />
      ))}
      <More name={t.more} open={more} onChange={setMore} />
      {more && (
        <TextInput
          label={t.address}
          description={t.addressAbout}
          value={address}
          onChange={({ target }) => setAddress(target.value)}
        />
      )}
      <Failed error={saving.error} />
      <Group justify="end">
        <Button type="submit" loading={saving.isPending}>
          {t.save}
        </Button>
      </Group>
    </Stack>
  );
}

export function PairingCode({ channel: { name, bot, senders }, onDone }: Props) {
  const { mutate, data, error } = $api.useMutation("post", "/api/channels/{name}/invitations", IN_PLACE);
  const count = senders.filter(({ revoked }) => !revoked).length;
  const [before] = useState(count);
  useEffect(() => mutate({ params: { path: { name } } }), [mutate, name]);
  useEffect(() => void (count > before && onDone()), [count, before, onDone]);
  if (!data) return <Failed error={error} />;
  return (
    <Stack gap="sm">
      <Text size="sm">{t.how(bot)}</Text>
      <Group wrap="nowrap" gap="xs">
        <Code block flex={1} fz="md">
          {data.code}
        </Code>
        <Copy text={data.code} />
      </Group>
      <Text size="sm">{t.powers}</Text>
      <Text size="sm" c="dimmed">
        {t.once(moment(data.expires))}
      </Text>
    </Stack>
  );
}
