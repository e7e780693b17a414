import { accepted, api } from "../api/client";
import { complain } from "../api/queries";
import { token } from "../api/session";
import { explain } from "../words/explain";
import { size } from "../words/figures";
import { words } from "../words/language";
import type { Attachment, DraftStore } from "./draft";

export const LARGEST = 500e6;

const t = words({
  tooLarge: [
    (name: string) =>
      `${name} is over ${size(LARGEST)}. Put it in the workspace yourself, and name it with @.`,
    (name: string) => `${name} 超过了 ${size(LARGEST)}。请自行把它放进工作区，再用 @ 引用。`,
  ],
  elsewhere: [
    (name: string) => `${name} was copied into another workspace. Remove it, and attach it again.`,
    (name: string) => `${name} 已复制到另一个工作区。请移除后重新添加。`,
  ],
});

const contents = new Map<string, File>();
const copying = new Map<string, { done: Promise<unknown>; cancel: AbortController }>();

export const contentOf = (attachment: Attachment) => contents.get(attachment.key);

export function attach(store: DraftStore, files: File[], workspace?: string) {
  for (const file of files) {
    if (file.size > LARGEST) {
      complain(t.tooLarge(file.name));
      continue;
    }
    const attachment: Attachment = {
      kind: "file",
      key: crypto.randomUUID(),
      name: file.name,
      size: file.size,
    };
    contents.set(attachment.key, file);
    store.set({ attachments: [...store.get().attachments, attachment] });
    copy(store, attachment, workspace).catch(() => {}); // Its chip says what went wrong.
  }
}

export function detach(store: DraftStore, ...gone: Attachment[]) {
  for (const { key } of gone) {
    copying.get(key)?.cancel.abort();
    contents.delete(key);
  }
  store.set({
    attachments: store.get().attachments.filter(({ key }) => !gone.some((one) => one.key === key)),
  });
}

/** The attachments, once each has a copy in this workspace. One that failed is tried again. */
export async function copiedInto(store: DraftStore, workspace?: string) {
  await Promise.allSettled(store.get().attachments.map(({ key }) => copying.get(key)?.done));
  const missing = store.get().attachments.filter(({ copy }) => !copy || copy.workspace !== workspace);
  for (const attachment of missing) await copy(store, attachment, workspace);
  return store.get().attachments.filter((each) => each.copy);
}

function copy(store: DraftStore, attachment: Attachment, workspace?: string) {
  const { key } = attachment;
  const note = (news: Pick<Attachment, "copy" | "progress" | "problem">) =>
    store.set({
      attachments: store.get().attachments.map((each) => (each.key === key ? { ...each, ...news } : each)),
    });
  const cancel = new AbortController();

  async function work() {
    note({ progress: 0, problem: undefined });
    try {
      const path = await transfer(attachment, workspace, cancel.signal, (progress) => note({ progress }));
      note({ copy: { workspace, path }, progress: undefined });
    } catch (error) {
      note({ problem: explain(error), progress: undefined });
      throw error;
    } finally {
      copying.delete(key);
    }
  }
  const done = work();
  copying.set(key, { done, cancel });
  return done;
}

async function transfer(
  attachment: Attachment,
  workspace: string | undefined,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<string> {
  if (attachment.kind === "local") return attachment.path;
  if (attachment.kind === "sample") {
    const { example, language } = attachment;
    const request = { params: { path: { example } }, body: { language, workspace }, signal };
    return (await api.POST("/api/examples/{example}/copies", request)).data?.path ?? "";
  }
  const file = contentOf(attachment);
  if (!file) throw new Error(t.elsewhere(attachment.name));
  return uploaded(file, workspace, signal, onProgress);
}

/** Its path in the workspace. */
export async function uploaded(
  file: File,
  workspace?: string | null,
  signal = new AbortController().signal,
  onProgress: (share: number) => void = () => {},
): Promise<string> {
  const query = new URLSearchParams({ name: file.name, ...(workspace && { workspace }) });
  const answer = await accepted(await upload(`/api/workspaces/uploads?${query}`, file, signal, onProgress));
  return (await answer.json()).path;
}

// `fetch` cannot tell how much it has sent.
function upload(url: string, file: File, signal: AbortSignal, onProgress: (share: number) => void) {
  return new Promise<Response>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.setRequestHeader("authorization", `Bearer ${token.get()}`);
    request.setRequestHeader("content-type", "application/octet-stream");
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / (total || 1));
    request.onload = () => resolve(new Response(request.responseText, { status: request.status }));
    request.onerror = () => reject(new TypeError());
    request.onabort = () => reject(signal.reason);
    signal.onabort = () => request.abort();
    request.send(file);
  });
}
