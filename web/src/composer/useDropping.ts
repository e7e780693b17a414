import { useWindowEvent } from "@mantine/hooks";
import { useState } from "react";
import { complain } from "../api/queries";
import { words } from "../words/language";

const t = words({
  folder: [
    "A folder cannot be attached. Choose it as the workspace, or attach the files in it.",
    "无法添加文件夹。可以把它选为工作区，或添加其中的文件。",
  ],
});

const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");

/** Takes the files dropped anywhere on the page, and tells whether some are over it. */
export function useDropping(onFiles: (files: File[]) => void) {
  const [depth, setDepth] = useState(0);
  useWindowEvent("dragenter", (event) => hasFiles(event) && setDepth((now) => now + 1));
  useWindowEvent("dragleave", (event) => hasFiles(event) && setDepth((now) => Math.max(now - 1, 0)));
  useWindowEvent("dragover", (event) => hasFiles(event) && event.preventDefault());
  useWindowEvent("drop", (event) => {
    setDepth(0);
    if (!hasFiles(event) || event.defaultPrevented) return;
    event.preventDefault();
    const all = [...(event.dataTransfer?.items ?? [])];
    const plain = all.filter((item) => !item.webkitGetAsEntry()?.isDirectory);
    if (plain.length < all.length) complain(t.folder);
    onFiles(plain.flatMap((item) => item.getAsFile() ?? []));
  });
  return depth > 0;
}
