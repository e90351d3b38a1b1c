import { thisVisit } from "../places.js";
import { t } from "../words.js";
import { Button } from "./controls.js";
import { html, useEffect, useRef, useState } from "./html.js";
import { Empty } from "./layout.js";
import { Detail } from "./notices.js";

/**
 * Calls `fetch(signal)` at first, and whenever one of `inputs` changes. Only the latest call counts.
 * The old data stays until the new is there. `reload` gives a promise of that moment.
 */
export function useLoad(fetch, inputs = []) {
  const [state, setState] = useState({ data: undefined, error: null, busy: true });
  const latest = useRef({}).current;
  latest.fetch = fetch;

  async function reload() {
    latest.call?.abort();
    const { signal } = (latest.call = new AbortController());
    setState((before) => ({ ...before, busy: true }));
    try {
      const data = await latest.fetch(signal);
      if (!signal.aborted) setState({ data, error: null, busy: false });
    } catch (error) {
      if (signal.aborted) return;
      if (error.status === undefined) reportError(error); // A fault of the page's own.
      setState((before) => ({ ...before, error, busy: false }));
    }
  }

  useEffect(() => {
    reload();
    return () => latest.call.abort();
  }, inputs);
  const set = (data) =>
    setState((now) => ({ ...now, data: typeof data === "function" ? data(now.data) : data }));
  return { ...state, reload, set };
}

export const Skeleton = () =>
  html`<div class="skeleton" role="status" aria-label=${t("loading")}><i /><i /><i /><i /></div>`;

export function Trouble({ error, retry }) {
  const isMissing = error.status === 404;
  const title = t(isMissing ? "error.missing" : "error.title");
  return html`
    <${Empty} role="alert" icon="alert" title=${title} text=${error.message}>
      <${Detail} text=${error.detail} />
      ${
        isMissing
          ? html`<a class="button" href="#/runs">${t("runs.all")}</a>`
          : html`<${Button} icon="again" onClick=${retry}>${t("retry")}<//>`
      }
    <//>
  `;
}

/** Shows what `useLoad` gave. Its child is a function of the data. */
export function Loaded({ of: { data, error, reload }, children }) {
  if (error) return html`<${Trouble} error=${error} retry=${reload} />`;
  return data === undefined ? html`<${Skeleton} />` : children(data);
}

/** A list that comes in pages, from `fetchPage(cursor, signal)`. Back finds it as long as it was. */
export function usePages(fetchPage, inputs = []) {
  const name = `pages ${JSON.stringify(inputs)}`;
  const joined = (first, next) => ({ ...next, items: [...first.items, ...next.items] });
  const list = useLoad(async (signal) => {
    let all = await fetchPage(undefined, signal);
    for (let page = 1; all.next && page < thisVisit()[name]; page++) {
      all = joined(all, await fetchPage(all.next, signal));
    }
    return all;
  }, inputs);

  async function more() {
    const [visit, cursor] = [thisVisit(), list.data.next];
    const page = await fetchPage(cursor);
    visit[name] = (visit[name] ?? 1) + 1;
    list.set((all) => (all.next === cursor ? joined(all, page) : all));
  }
  return { ...list, more };
}

/** Shows what `usePages` gave. `row` makes the `li` of an item. */
export function Rows({ of: pages, row, empty }) {
  const [list, firstNew] = [useRef(), useRef()];
  useEffect(() => {
    list.current?.children[firstNew.current]?.querySelector("a, button")?.focus();
    firstNew.current = undefined;
  }, [pages.data]);

  function more() {
    firstNew.current = pages.data.items.length;
    return pages.more();
  }
  const rows = ({ items, next }) => html`
    <ul class="rows" ref=${list} aria-busy=${pages.busy}>${items.map(row)}</ul>
    ${next && html`<${Button} class="wide" onClick=${more}>${t("more")}<//>`}
  `;
  return html`<${Loaded} of=${pages}>${(page) => (page.items.length ? rows(page) : empty)}<//>`;
}
