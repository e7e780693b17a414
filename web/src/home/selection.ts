import { api } from "../api/client";
import { complain } from "../api/queries";
import type { DraftStore } from "../composer/draft";
import { words } from "../words/language";

const t = words({
  summarise: ["Summarise what is attached.", "总结附件的内容。"],
  analyse: ["Analyse what is attached, and tell me the main findings.", "分析附件的内容，告诉我主要的发现。"],
});

// Read as the app loads, since signing in clears the link.
let waiting = new URLSearchParams(location.hash.slice(1)).get("selection");

/** Fills the draft with what `deskhand open` left at the server. Nothing is sent. */
export async function takeSelection(store: DraftStore) {
  if (!waiting) return;
  const params = { path: { name: waiting } };
  waiting = null;
  const answer = await api.POST("/api/selections/{name}/take", { params }).catch(complain);
  if (!answer?.data) return;
  const { purpose, workspace, files, left_out } = answer.data;
  store.set({
    workspace,
    leftOut: left_out,
    text: store.get().text || (purpose === "process" ? "" : t[purpose]),
    attachments: files.map((file) => ({
      ...file,
      kind: "local",
      key: crypto.randomUUID(),
      copy: { workspace, path: file.name },
    })),
  });
}
