import { signIn } from "./sign-in.js";
import { toast } from "./ui/notices.js";
import { knows, say, t } from "./words.js";

const SLOW_MILLISECONDS = 600;
const MOST_MEGABYTES = 250; // The server's limit for the files of one request.

/** A request that failed. Its message is in the page's language, even after that has changed. */
export class Refusal extends Error {
  constructor(status, { code = "failed", kind = "", values = {}, message = "" } = {}) {
    super();
    Object.assign(this, { status, code, kind, values, text: message });
  }

  get message() {
    return knows(this) ? say(this) : t(`error.${this.code}`);
  }

  /** The server's own words, where the page has none that say as much. */
  get detail() {
    return knows(this) ? this.values.detail : this.text;
  }
}

export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const runPath = (id, rest = "") => `runs/${encodeURIComponent(id)}${rest}`;

/** After a 401 it asks for the token and goes on, so that nothing typed is lost. */
export async function request(method, path, { body, query, signal, headers = {} } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  if (body instanceof FormData) await checkFiles([...body.values()].filter((each) => each.name));
  for (;;) {
    let response;
    try {
      response = await fetch(withQuery(`api/${path}`, query), {
        method,
        signal,
        headers: isJson ? { "Content-Type": "application/json", ...headers } : headers,
        body: isJson ? JSON.stringify(body) : body,
      });
    } catch (error) {
      throw signal?.aborted ? error : new Refusal(0, { code: "unreachable" });
    }
    if (response.ok) return response;
    if (response.status === 401) {
      await signIn();
      continue;
    }
    const refusal = await response.json().catch(() => null);
    throw new Refusal(response.status, refusal?.error ?? { code: "unreachable" });
  }
}

/** A browser reports these two failures as a lost connection, so they are looked for first. */
async function checkFiles(files) {
  const refusal = (kind, values) => new Refusal(400, { code: "bad_input", kind, values });
  if (files.reduce((sum, file) => sum + file.size, 0) > MOST_MEGABYTES * 2 ** 20) {
    throw refusal("too_large", { megabytes: MOST_MEGABYTES });
  }
  for (const file of files) {
    const gone = () => Promise.reject(refusal("file_changed", { name: file.name }));
    await file.slice(0, 1).arrayBuffer().catch(gone);
  }
}

async function json(...given) {
  const response = await request(...given);
  return response.status === 204 ? null : response.json();
}

export const get = (path, query, signal) => json("GET", path, { query, signal });
export const post = (path, body = {}, options = {}) => json("POST", path, { body, ...options });
export const put = (path, body) => json("PUT", path, { body });
export const remove = (path, query) => json("DELETE", path, { query });

/** Not a plain link, under which a refusal would be saved as if it were the file. */
export async function download(path, query, name) {
  const slow = setTimeout(() => toast(t("download.preparing")), SLOW_MILLISECONDS);
  const response = await request("GET", path, { query }).finally(() => clearTimeout(slow));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = name ?? nameIn(response.headers.get("Content-Disposition") ?? "");
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function nameIn(disposition) {
  const encoded = /filename\*=utf-8''([^;]+)/i.exec(disposition)?.[1];
  return encoded ? decodeURIComponent(encoded) : (/filename="(.*?)"/.exec(disposition)?.[1] ?? "");
}
