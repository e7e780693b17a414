import { Menu } from "@mantine/core";
import { Cloud, Laptop, Monitor, Server, Settings2 } from "lucide-react";
import { useLocation } from "wouter";
import { Choice, PickerButton } from "../composer/choosing";
import { useBounds } from "../policy/useBounds";
import { words } from "../words/language";
import { standing, useAddingHost, useComputers } from "./useComputers";

const t = words({
  computer: ["Computer", "电脑"],
  about: ["The computer that does the work", "任务在这台电脑上执行"],
  hub: ["Where Deskhand runs", "运行 Deskhand 的电脑"],
  fresh: [
    "SSH host. It is set up first, which can take minutes.",
    "SSH 主机。首次使用需先安装，可能要几分钟。",
  ],
  throwaway: ["Thrown away after the task. Its deliverables are kept.", "任务结束后丢弃，交付物会保留。"],
  manage: ["Manage computers", "管理电脑"],
});

const ICONS = { joined: Monitor, ssh: Server, cloud: Cloud };

/** An empty name is the hub. With no other to choose, there is nothing to show. */
export function ComputerPicker({ chosen, onChoose }: { chosen: string; onChoose: (name: string) => void }) {
  const { data } = useComputers();
  const adding = useAddingHost();
  const [, navigate] = useLocation();
  const { allowsComputer, allowsKind } = useBounds();
  const others =
    data?.computers.filter(({ name, state }) => state !== "revoked" && allowsComputer(name)) ?? [];
  const hosts = (allowsKind("ssh") && data?.ssh_hosts) || [];
  const hub = allowsComputer("");
  if (!data || !(chosen || others.length || hosts.length || !hub)) return null;
  const usable = chosen ? others.some(({ name, state }) => name === chosen && state !== "away") : hub;
  const add = (host: string) =>
    adding.mutate({ body: { host } }, { onSuccess: ({ name }) => onChoose(name) });
  return (
    <Menu position="bottom-start" width={320}>
      <Menu.Target>
        <PickerButton
          what={t.computer}
          icon={chosen ? Monitor : Laptop}
          loading={adding.isPending}
          c={usable ? "dimmed" : "var(--warn)"}
        >
          {chosen || data.hub}
        </PickerButton>
      </Menu.Target>
      <Menu.Dropdown mah="60dvh" style={{ overflowY: "auto" }}>
        <Menu.Label>{t.about}</Menu.Label>
        {hub && (
          <Choice icon={Laptop} title={data.hub} note={t.hub} chosen={!chosen} onClick={() => onChoose("")} />
        )}
        {others.map((each) => (
          <Choice
            key={each.id}
            icon={ICONS[each.kind]}
            title={each.name}
            note={each.container?.throwaway && each.state !== "away" ? t.throwaway : standing(each)}
            chosen={each.name === chosen}
            onClick={() => onChoose(each.name)}
          />
        ))}
        {hosts.map((host) => (
          <Choice key={host} icon={Server} title={host} note={t.fresh} onClick={() => add(host)} />
        ))}
        <Menu.Divider />
        <Choice icon={Settings2} title={t.manage} onClick={() => navigate("/settings/computers")} />
      </Menu.Dropdown>
    </Menu>
  );
}
