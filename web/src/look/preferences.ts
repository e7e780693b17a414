import { remembered } from "./remembered";

/** Whether Enter speaks to a running task. If not, it stops it. */
export const mayInterject = remembered("interject", true);
export const mayInterrupt = remembered("interrupt", true);
export const showsTips = remembered("tips", true);
