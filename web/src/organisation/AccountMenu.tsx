import { Menu, Text } from "@mantine/core";
import { Building2, CircleUserRound, KeyRound, LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { $api } from "../api/client";
import { leave } from "../api/session";
import { words } from "../words/language";
import { useSections } from "./Organisation";
import { useHasDesk, useMe } from "./useMe";
import { roleNames } from "./words";

const t = words({
  organisation: ["Organisation", "组织"],
  operator: ["Server's operator", "服务器运维者"],
  account: [(name: string) => `Account: ${name}`, (name: string) => `账号：${name}`],
  tokens: ["API tokens", "API 令牌"],
  signOut: ["Sign out", "退出登录"],
});

interface Props {
  className?: string;
  link: (href: string, Icon: typeof Building2, label: string) => ReactNode;
  onGo?: () => void;
}

/** The sidebar's last lines, on a server with accounts. */
export function AccountMenu({ className, link, onGo }: Props) {
  const me = useMe();
  const [hasDesk, [first, second]] = [useHasDesk(), useSections()];
  // Whatever the server says, the next person at this browser must find nothing.
  const out = $api.useMutation("post", "/api/sign-out", { onSettled: leave });
  if (!me?.organisation) return null;
  const name = me.account ? me.account.display || me.account.name : t.operator;
  return (
    <>
      {hasDesk &&
        first &&
        (second
          ? link("/organisation", Building2, t.organisation)
          : link(`/organisation/${first.name}`, first.Icon, first.label))}
      <Menu width="target" position="top-start">
        <Menu.Target>
          <button type="button" className={className} aria-label={t.account(name)}>
            <CircleUserRound size={17} style={{ flex: "none" }} />
            <Text component="span" size="sm" truncate>
              {name}
            </Text>
          </button>
        </Menu.Target>
        <Menu.Dropdown>
          {me.account && (
            <>
              <Menu.Label c="dimmed" style={{ overflowWrap: "anywhere" }}>
                <div>{me.account.email || me.account.name}</div>
                {me.roles.map((each) => roleNames[each]).join(" · ")}
              </Menu.Label>
              <Menu.Item component={Link} href="/tokens" leftSection={<KeyRound size={16} />} onClick={onGo}>
                {t.tokens}
              </Menu.Item>
            </>
          )}
          <Menu.Item leftSection={<LogOut size={16} />} onClick={() => out.mutate({})}>
            {t.signOut}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </>
  );
}
