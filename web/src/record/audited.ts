import { createContext, useContext } from "react";
import { signedFetch } from "../api/client";

/** The account whose task an auditor is reading. Undefined in a task of one's own. */
export const AuditedAccount = createContext<string | undefined>(undefined);

export const auditedLink = (account: string, task: string, filters = "") =>
  `/organisation/audit?${filters && `${filters}&`}${new URLSearchParams({ account, open: task })}`;

/** Where a task's record is read from. An auditor's routes mirror the task's own. */
export function useSource() {
  const account = useContext(AuditedAccount);
  const routed = (url: string) =>
    account ? url.replace("/api/tasks/", `/api/audit/accounts/${encodeURIComponent(account)}/tasks/`) : url;
  return {
    own: !account,
    routed,
    through: account ? { fetch: (request: Request) => signedFetch(routed(request.url)) } : {},
    link: (task: string) => (account ? auditedLink(account, task) : `/tasks/${task}/record`),
  };
}
