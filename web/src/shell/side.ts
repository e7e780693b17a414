import { createContext, use } from "react";

export const SideContext = createContext({ shown: true, toggle: () => {} });

/** The sidebar: a column that folds on a desktop, and a drawer on a phone. */
export const useSide = () => use(SideContext);
