import { useDocumentTitle } from "@mantine/hooks";

/** By this ending the agent knows the app's window in any browser, and keeps its hands off. */
export const useTitle = (name?: string) => useDocumentTitle(name ? `${name} · Deskhand` : "Deskhand");
