import { Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { useRef } from "react";
import { $api, type Schemas } from "../api/client";
import { typeInto } from "../composer/Editor";
import { hasSkill, useExperts } from "../experts/experts";
import { TopBar } from "../shell/TopBar";
import { language, words } from "../words/language";
import { Examples } from "./Examples";
import css from "./Home.module.css";
import { NewTask, newDraft } from "./NewTask";

const t = words({ greeting: ["What shall we get done?", "今天要做点什么？"] });

export function Home() {
  const input = useRef<HTMLTextAreaElement>(null);
  const { data: settings } = $api.useQuery("get", "/api/settings");
  const { data: experts = [] } = useExperts();
  useDocumentTitle("Deskhand");

  function fill({ id, skill, prompt, folder, files }: Schemas["Example"]) {
    const { text, attachments, chosen } = newDraft.get();
    const sample = { key: crypto.randomUUID(), name: folder, example: id, language: language.get(), files };
    const able = experts.filter((each) => hasSkill(each, skill)).map(({ name }) => name);
    const expert = able.find((name) => name === chosen.expert) ?? able[0];
    newDraft.set({
      attachments: [...attachments.filter(({ kind }) => kind !== "sample"), { kind: "sample", ...sample }],
      chosen: {
        ...chosen,
        ...(expert && { expert }),
        mode: (chosen.mode ?? settings?.mode) === "plan" ? "plan" : "agent",
      },
    });
    if (input.current) typeInto(input.current, `/${skill} ${prompt}`, 0, text.length);
  }

  return (
    <>
      <TopBar />
      <div className={css.page}>
        <div className={css.column}>
          <Title order={1} className={css.greeting}>
            {t.greeting}
          </Title>
          <NewTask input={input} />
          <Examples onChoose={fill} />
        </div>
      </div>
    </>
  );
}
