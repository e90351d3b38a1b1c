import { signIn } from "./sign-in.js";
import { t } from "./words.js";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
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
      throw signal?.aborted ? error : new Refusal(t("error.unreachable"), 0);
    }
    if (response.ok) return response;
    if (response.status === 401) {
      await signIn();
      continue;
    }
    const refusal = await response.json().catch(() => null);
    const message = refusal?.error?.message ?? t("error.status", { status: `${response.status}` });
    throw new Refusal(message, response.status);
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
