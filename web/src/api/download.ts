import { accepted, signedFetch } from "./client";

/** Save what a route answers as a file. A link cannot, as it carries no credential. Throws a `Failure`. */
export async function download(path: string, name: string) {
  save(await (await accepted(await signedFetch(path))).blob(), name);
}

export function save(content: Blob, name: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  // A browser may read it only after asking where to save.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
