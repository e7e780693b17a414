import { ActionIcon, Menu, Tooltip } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { MonitorUp } from "lucide-react";
import { $api } from "../api/client";
import { Choice } from "../composer/choosing";
import { useBounds } from "../policy/useBounds";
import { words } from "../words/language";
import { computerOf } from "./places";
import { standing } from "./useComputers";

const t = words({
  send: ["Send to another computer", "发送到另一台电脑"],
  about: ["Into its default workspace", "放入它的默认工作区"],
  sent: [(path: string) => `Copied to ${path}`, (path: string) => `已复制到 ${path}`],
});

/** `source` is a whole path, with its computer's name if that is not the hub. */
export function SendTo({ source }: { source: string }) {
  const { data } = $api.useQuery("get", "/api/computers", {}, { staleTime: 10_000 });
  const sending = $api.useMutation("post", "/api/computers/sendings", {
    onSuccess: ({ path }) => notifications.show({ message: t.sent(path) }),
  });
  const here = computerOf(source);
  const { downloads, allowsComputer } = useBounds();
  const others = (data?.computers ?? [])
    .filter(({ name, state }) => state !== "revoked" && name !== here && allowsComputer(name))
    .filter(({ kind, address }) => downloads || (kind === "cloud" && !address));
  if (!data || !(here || others.length)) return null;
  const to = (name: string) => () => sending.mutate({ body: { source, to: `${name}:` } });
  return (
    <Menu position="bottom-end" width={260}>
      <Menu.Target>
        <Tooltip label={t.send}>
          <ActionIcon size="lg" aria-label={t.send} loading={sending.isPending}>
            <MonitorUp size={17} />
          </ActionIcon>
        </Tooltip>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>{t.about}</Menu.Label>
        {here && <Choice title={data.hub} onClick={to("local")} />}
        {others.map((each) => (
          <Choice key={each.id} title={each.name} note={standing(each)} onClick={to(each.name)} />
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
