import { Modal, Text } from "@mantine/core";
import { Failure } from "../api/client";
import { explain } from "../words/explain";
import { words } from "../words/language";

const t = words({
  settings: ["The settings cannot be read", "无法读取设置"],
  gone: ["No answer from Deskhand", "Deskhand 没有响应"],
  mend: ["Mend it, and this page carries on by itself.", "修正后，此页面会自动恢复。"],
});

/** It lies over the app, so that a message being written is kept. */
export function Unready({ error }: { error: unknown }) {
  const refused = error instanceof Failure;
  return (
    <Modal opened centered withCloseButton={false} onClose={() => {}} title={refused ? t.settings : t.gone}>
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        {explain(error)}
      </Text>
      {refused && (
        <Text size="sm" c="dimmed" mt="sm">
          {t.mend}
        </Text>
      )}
    </Modal>
  );
}
