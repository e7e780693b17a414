import { Autocomplete, TextInput } from "@mantine/core";
import type { Schemas } from "../api/client";
import { limitsTold } from "../showing/words";
import { fromServer } from "../words/explain";

type Parameter = NonNullable<NonNullable<Schemas["SkillView"]["procedure"]>["parameters"]>[number];
type Props = { parameter: Parameter; value: string; onChange: (value: string) => void };

const plain = (text: string) => text.toLowerCase().replace(/[\s_:：]/g, "");

export function Field({ parameter, value, onChange }: Props) {
  const { name, kind, meaning = "", allowed = [], example } = parameter;
  const about = plain(meaning) === plain(name) ? "" : fromServer(meaning);
  const shared = {
    label: name,
    description: [about, ...limitsTold(parameter)].filter(Boolean).join(" · "),
    required: parameter.default === null,
    placeholder: parameter.default ?? example,
    value,
  };
  const choices = [...new Set(allowed)].filter((each) => !/\*|\.\./.test(each));
  return choices.length && kind !== "date" ? (
    <Autocomplete {...shared} data={choices} onChange={onChange} />
  ) : (
    <TextInput
      {...shared}
      type={kind === "date" ? "date" : "text"}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
