import { Button } from "@mantine/core";
import type { Schemas } from "../api/client";
import { confirmLoss, Row, Tag } from "../settings/parts";
import { moment } from "../words/figures";
import { words } from "../words/language";
import { scopeNames } from "./words";

const t = words({
  until: [(when: string) => `Until ${when}`, (when: string) => `有效期至 ${when}`],
  revoke: ["Revoke", "撤销"],
  revoking: [(name: string) => `Revoke ${name}`, (name: string) => `撤销 ${name}`],
  loss: [
    "It stops working at once, as do the tokens that it made. Its tasks stay.",
    "它和由它创建的令牌会立即失效。它创建的任务仍然保留。",
  ],
});

export function TokenRow({ token, revoke }: { token: Schemas["TokenView"]; revoke?: () => void }) {
  const title = (
    <>
      {token.name}
      {token.scopes.map((each) => (
        <Tag key={each}>{scopeNames[each]}</Tag>
      ))}
    </>
  );
  return (
    <Row name={title} about={`${token.id} · ${t.until(moment(token.until))}`}>
      {revoke && (
        <Button
          variant="default"
          size="xs"
          aria-label={t.revoking(token.name)}
          onClick={() => confirmLoss(t.revoking(token.name), t.loss, t.revoke, revoke)}
        >
          {t.revoke}
        </Button>
      )}
    </Row>
  );
}
