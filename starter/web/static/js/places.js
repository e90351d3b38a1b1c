// Addresses within the app. All that a screen shows can be reached again from its address.

import { withQuery } from "./api.js";

export const runPlace = (id, rest = "", query = {}) =>
  withQuery(`#/runs/${encodeURIComponent(id)}${rest}`, query);

export function here() {
  const [path, search] = location.hash.slice(1).split("?");
  return { path: path || "/", query: Object.fromEntries(new URLSearchParams(search)) };
}

/** Notes a choice in the address, without leaving the screen. */
export function note(changes) {
  const { path, query } = here();
  history.replaceState(null, "", withQuery(`#${path}`, { ...query, ...changes }));
}

export function go(place) {
  if (location.hash === place) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = place;
}

export function entitle(title) {
  document.title = `${title} · Masthead`;
}
