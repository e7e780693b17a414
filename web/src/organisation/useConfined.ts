import { person } from "../api/person";
import { maintained } from "../api/session";
import { useMe } from "./useMe";

/** Whether this is an account's desk, to which the server's own settings, files and screen are closed. */
export function useConfined() {
  const me = useMe();
  return Boolean(maintained) || Boolean(me ? me.account : person.get());
}
