import { Button, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import { useState } from "react";
import { $api, type Schemas } from "../api/client";
import { refresh } from "../api/queries";
import { confirmLoss, Empty, Loaded, Panel, Row, Tag } from "../settings/parts";
import { count, moment } from "../words/figures";
import { words } from "../words/language";
import { useMay } from "./useMe";

type Device = Schemas["OwnedDevice"];

const MOST_SHOWN = 100;

const t = words({
  title: ["Devices", "设备"],
  about: [
    "Each account's computers, phones, browsers and chats. The policy gives a computer its environment.",
    "各账号的电脑、手机、浏览器和聊天。电脑所属的环境由策略决定。",
  ],
  find: ["Name or owner", "名称或所有者"],
  none: ["No account has a device yet.", "还没有账号添加设备。"],
  noMatch: ["None has that name or owner.", "没有符合的设备。"],
  more: [(n: string) => `${n} more. Search to find one.`, (n: string) => `还有 ${n} 台，可通过搜索查找。`],
  former: ["Revoked", "已撤销"],
  heard: [(when: string) => `Last seen ${when}`, (when: string) => `最后联系于 ${when}`],
  added: [(when: string) => `Added ${when}`, (when: string) => `添加于 ${when}`],
  revoked: [(when: string) => `Revoked ${when}`, (when: string) => `撤销于 ${when}`],
  revoke: ["Revoke", "撤销授权"],
  revoking: [
    (name: string, owner: string) => `Revoke ${name} of ${owner}`,
    (name: string, owner: string) => `撤销 ${owner} 的 ${name}`,
  ],
  loss: [
    "It is shut out at once, and any unfinished task on it fails. What it did stays on record.",
    "它会立即被断开，在它上面未完成的任务将失败。它做过的事仍保留在记录中。",
  ],
  lossOfFiles: [
    "Its deliverables are fetched for its owner if that can be done. Then the container goes, with all its other files.",
    "会尽量为其所有者取回交付物，然后删除容器及其中的其他所有文件。",
  ],
});

const kinds = words({
  joined: ["Joined computer", "已加入的电脑"],
  ssh: ["SSH host", "SSH 主机"],
  cloud: ["Cloud computer", "云电脑"],
  phone: ["Phone", "手机"],
  browser: ["Browser", "浏览器"],
  chat: ["Chat", "聊天"],
});

const environments: Record<string, string> = words({
  development: ["Development", "开发环境"],
  staging: ["Staging", "预发布环境"],
  production: ["Production", "生产环境"],
});

export default function Devices() {
  const query = $api.useQuery("get", "/api/organisation/devices", {}, { refetchInterval: 30_000 });
  const [sought, seek] = useState("");
  const find = (
    <TextInput
      size="xs"
      type="search"
      aria-label={t.find}
      placeholder={t.find}
      leftSection={<Search size={14} />}
      value={sought}
      onChange={({ target }) => seek(target.value)}
    />
  );
  const fits = ({ name, owner, id }: Device) =>
    `${name} ${owner} ${id}`.toLowerCase().includes(sought.trim().toLowerCase());
  return (
    <Loaded query={query}>
      {(all) => {
        const current = all.filter((each) => !each.revoked && fits(each));
        const former = all.filter((each) => each.revoked && fits(each));
        return (
          <>
            <Panel title={t.title} about={t.about} action={all.length > 0 && find}>
              <Rows devices={current} />
              {current.length === 0 && <Empty>{sought ? t.noMatch : t.none}</Empty>}
            </Panel>
            {former.length > 0 && (
              <Panel title={t.former}>
                <Rows devices={former} />
              </Panel>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Rows({ devices }: { devices: Device[] }) {
  return (
    <>
      {devices.slice(0, MOST_SHOWN).map((each) => (
        <DeviceRow key={`${each.account} ${each.id}`} device={each} />
      ))}
      {devices.length > MOST_SHOWN && <Empty>{t.more(count(devices.length - MOST_SHOWN))}</Empty>}
    </>
  );
}

function DeviceRow({ device }: { device: Device }) {
  const { account, id, name, owner, kind, environment, added, heard, revoked } = device;
  const mayRevoke = useMay("administrator");
  const removal = $api.useMutation("delete", "/api/organisation/devices/{account}/{id}", {
    onSettled: () => refresh("/api/organisation/devices"),
  });
  const ask = () =>
    confirmLoss(t.revoking(name, owner), kind === "cloud" ? t.lossOfFiles : t.loss, t.revoke, () =>
      removal.mutate({ params: { path: { account, id } } }),
    );
  const title = (
    <>
      {name}
      <Tag>{kinds[kind]}</Tag>
      {environment && (
        <Tag tone={environment === "production" ? "warn" : undefined}>
          {environments[environment] ?? environment}
        </Tag>
      )}
    </>
  );
  const when = revoked ? t.revoked(moment(revoked)) : heard ? t.heard(moment(heard)) : t.added(moment(added));
  return (
    <Row name={title} about={[owner, when, environment && id].filter(Boolean).join(" · ")}>
      {mayRevoke && !revoked && (
        <Button
          variant="default"
          size="xs"
          aria-label={t.revoking(name, owner)}
          loading={removal.isPending}
          onClick={ask}
        >
          {t.revoke}
        </Button>
      )}
    </Row>
  );
}
