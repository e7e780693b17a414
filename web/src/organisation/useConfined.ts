import { person } from "../api/person";
import { useMe } from "./useMe";

/** Whether this is an account's desk, to which the server's own settings, files and screen are closed. */
export function useConfined() {
  const me = useMe();
  return Boolean(me ? me.account : person.get());
}
