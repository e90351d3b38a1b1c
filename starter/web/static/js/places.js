// Addresses within the app. All that a screen shows can be reached again from its address.

import { withQuery } from "./api.js";
import { useEffect } from "./ui/html.js";

export const runPlace = (id, rest = "", query = {}) =>
  withQuery(`#/runs/${encodeURIComponent(id)}${rest}`, query);

export function here() {
  const [path, search] = location.hash.slice(1).split("?");
  return { path: path || "/", query: Object.fromEntries(new URLSearchParams(search)) };
}

/** Notes a choice in the address, without leaving the screen or adding to the history. */
export function note(changes) {
  const { path, query } = here();
  history.replaceState(history.state, "", withQuery(`#${path}`, { ...query, ...changes }));
  dispatchEvent(new Event("noted"));
}

export function go(place) {
  if (location.hash === place) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = place;
}

const visits = JSON.parse(sessionStorage.getItem("masthead.visits")) ?? {};

/** Notes on this entry of the browser's history, which Back and a reload find again. */
export function thisVisit() {
  if (!history.state?.visit) history.replaceState({ visit: `${Math.random()}` }, "");
  return (visits[history.state.visit] ??= {});
}

export const saveVisits = () => sessionStorage.setItem("masthead.visits", JSON.stringify(visits));

export function useTitle(title) {
  useEffect(() => {
    if (title) document.title = `${title} · Masthead`;
  }, [title]);
}
