import { Modal } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useIsPhone } from "../look/screen";
import { words } from "../words/language";
import { Finder } from "./Finder";
import { useAskedToSearch } from "./opening";
import css from "./Search.module.css";

const t = words({ search: ["Search", "搜索"] });

export function Search() {
  const [opened, { open, close }] = useDisclosure();
  const phone = useIsPhone();
  useAskedToSearch(open);
  return (
    <Modal.Root
      opened={opened}
      onClose={close}
      size="42rem"
      yOffset="10dvh"
      radius={phone ? 0 : "lg"}
      fullScreen={phone}
    >
      <Modal.Overlay />
      <Modal.Content aria-label={t.search} classNames={{ content: css.dialog }}>
        <Finder onClose={close} />
      </Modal.Content>
    </Modal.Root>
  );
}
