import { TextInput, type TextInputProps } from "@mantine/core";
import { useId } from "react";
import { $api, type Schemas } from "../api/client";
import type { Role } from "./useMe";

type Props = TextInputProps & {
  /** Only those who have it now are offered. */
  having?: Role;
  /** Their groups are offered too, as `group:NAME`. */
  groups?: boolean;
};

/** For an account's name, which is seldom the one that people know. Any other text can be written too. */
export function NameInput({ having, groups, ...props }: Props) {
  const list = useId();
  const { data = [] } = $api.useQuery("get", "/api/members", {}, { staleTime: 60_000 });
  const fits = (each: Schemas["MemberView"]) => !having || (!each.disabled && each.roles.includes(having));
  const offered = data.filter(fits);
  const theirs = new Set(groups ? offered.flatMap((each) => each.groups) : []);
  return (
    <>
      <TextInput list={list} autoComplete="off" autoCapitalize="off" spellCheck={false} {...props} />
      <datalist id={list}>
        {offered.map(({ name, display }) => (
          <option key={name} value={name} label={display || undefined} />
        ))}
        {[...theirs].map((name) => (
          <option key={name} value={`group:${name}`} />
        ))}
      </datalist>
    </>
  );
}
