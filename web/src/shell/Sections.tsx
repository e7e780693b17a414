import { Button, Menu, Title } from "@mantine/core";
import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import { type ComponentType, type ReactNode, Suspense } from "react";
import { Link } from "wouter";
import { words } from "../words/language";
import css from "./Sections.module.css";
import { TopBar } from "./TopBar";

const t = words({ section: ["Section", "栏目"] });

interface Section {
  name: string;
  label: string;
  Icon: LucideIcon;
  Body: ComponentType;
}

interface Props {
  title: string;
  base: string;
  sections: Section[];
  chosen?: string;
  /** In place of the bar with the title. */
  banner?: ReactNode;
}

/** A screen of several parts, each at an address of its own under `base`. */
export function Sections({ title, base, sections, chosen, banner }: Props) {
  const shown = sections.find(({ name }) => name === chosen) ?? sections[0];
  if (!shown) return null;
  const alone = sections.length === 1;
  return (
    <>
      {banner ?? (
        <TopBar>
          <Title order={1} size="md">
            {alone ? shown.label : title}
          </Title>
        </TopBar>
      )}
      <div className={css.page}>
        <div className={css.layout}>
          {!alone && (
            <nav className={css.sections} aria-label={title}>
              {sections.map(({ name, label, Icon }) => (
                <Link
                  key={name}
                  href={`${base}/${name}`}
                  className={`${css.section} mantine-focus-auto`}
                  aria-current={name === shown.name ? "page" : undefined}
                >
                  <Icon size={17} />
                  {label}
                </Link>
              ))}
            </nav>
          )}
          {!alone && <SectionMenu base={base} sections={sections} shown={shown} />}
          <div className={css.content}>
            <Suspense>
              <shown.Body />
            </Suspense>
          </div>
        </div>
      </div>
    </>
  );
}

/** Stands in for the list where that has no room beside the content. */
function SectionMenu({ base, sections, shown }: { base: string; sections: Section[]; shown: Section }) {
  return (
    <Menu width="target" position="bottom-start">
      <Menu.Target>
        <Button
          variant="default"
          size="md"
          fz="sm"
          classNames={{ root: css.menu, label: css.menuLabel }}
          leftSection={<shown.Icon size={17} />}
          rightSection={<ChevronDown size={16} />}
          aria-label={`${t.section}: ${shown.label}`}
        >
          {shown.label}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {sections.map(({ name, label, Icon }) => (
          <Menu.Item
            key={name}
            component={Link}
            href={`${base}/${name}`}
            py={10}
            leftSection={<Icon size={17} />}
            rightSection={name === shown.name && <Check size={16} />}
            aria-current={name === shown.name ? "page" : undefined}
          >
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
