/** A workspace on another computer is written `NAME:FOLDER`. */
const ELSEWHERE = /^([\p{L}\p{N}_][\p{L}\p{N}_.-]{1,62}):(.*)$/su;

/** Empty for the hub's own. */
export const computerOf = (workspace = "") => ELSEWHERE.exec(workspace)?.[1] ?? "";

export const folderOf = (workspace: string) => ELSEWHERE.exec(workspace)?.[2] ?? workspace;

export const on = (computer: string, folder: string) => (computer ? `${computer}:${folder}` : folder);
