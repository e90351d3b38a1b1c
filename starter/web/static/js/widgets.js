import { fill, h, icon } from "./dom.js";
import { button } from "./forms.js";
import { named, t } from "./words.js";

export const skeleton = () =>
  h(".skeleton", { role: "status", "aria-label": t("loading") }, h("i"), h("i"), h("i"), h("i"));

export const empty = (picture, title, text, ...actions) =>
  h(".empty", icon(picture), h("h2", title), text && h("p", text), actions);

export function trouble(error, retry) {
  const isMissing = error.status === 404;
  const way = isMissing
    ? h("a.button", { href: "#/runs" }, t("runs.all"))
    : button("", t("retry"), retry, "again");
  const view = empty("alert", t(isMissing ? "error.missing" : "error.title"), error.message, way);
  view.role = "alert";
  return view;
}

/**
 * Fills `element` with a loading state, then with `build(await fetch())` or with the error.
 * Gives a function that does so again, in which case the old content stays until the new is ready.
 */
export function load(element, fetch, build) {
  let latest = 0;
  async function reload() {
    const mine = ++latest;
    element.ariaBusy = "true";
    try {
      const data = await fetch();
      if (mine === latest) fill(element, build(data));
    } catch (error) {
      if (mine === latest && error.name !== "AbortError") fill(element, trouble(error, reload));
      if (error.status === undefined && error.name !== "AbortError") reportError(error);
    }
    if (mine === latest) element.ariaBusy = null;
  }
  fill(element, skeleton());
  reload();
  return reload;
}

export const heading = (title, text, ...actions) =>
  h("header.heading", h("", h("h1", title), text && h("p.quiet", text)), actions);

export const badge = (group, name) => h("span.badge", { class: name }, named(group, name));

export const facts = (...parts) =>
  h(
    "p.facts",
    parts
      .flat()
      .filter(Boolean)
      .map((part) => h("span", part)),
  );

export function toast(text, isProblem = false) {
  const note = h("p.toast", { class: isProblem && "bad" }, text);
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), isProblem ? 9000 : 4000);
}

/** For an action that has no form in which to show its error. */
export const attempt = (act) => (event) => act(event).catch((error) => toast(error.message, true));

export function menu(label, picture, ...items) {
  const element = h(
    "details.menu",
    { name: "menu" },
    h("summary.button", { "aria-label": label }, icon(picture), h("span", label)),
    h(".items", { onclick: () => (element.open = false) }, items),
  );
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    element.open = false;
    element.firstChild.focus();
  });
  return element;
}

document.addEventListener("click", (event) => {
  for (const open of document.querySelectorAll("details.menu[open]")) {
    open.open = open.contains(event.target);
  }
});

/** `panes` maps a name to [label, content, count]. Each content stays alive while it is hidden. */
export function tabs(panes, first) {
  const entries = Object.entries(panes).map(([name, [label, content, count]]) => ({
    name,
    tab: h(
      "button",
      { type: "button", role: "tab", onclick: () => show(name) },
      label,
      count > 0 && h("span.count", count),
    ),
    pane: h(".pane", { role: "tabpanel", "aria-label": label, class: name }, content),
  }));

  function show(chosen) {
    for (const { name, tab, pane } of entries) {
      tab.ariaSelected = name === chosen;
      tab.tabIndex = name === chosen ? 0 : -1;
      pane.hidden = name !== chosen;
    }
  }

  function onkeydown(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const place = entries.findIndex(({ tab }) => tab === event.target);
    const next = entries.at((place + step) % entries.length);
    show(next.name);
    next.tab.focus();
  }

  show(first in panes ? first : entries[0].name);
  const bar = h(
    ".tabs",
    { role: "tablist", onkeydown },
    entries.map(({ tab }) => tab),
  );
  return { bar, panes: entries.map(({ pane }) => pane), show };
}

export function searchBox(label, value, onchange) {
  let timer;
  const input = h("input", { type: "search", value, placeholder: label, "aria-label": label });
  const settle = (wait) => {
    clearTimeout(timer);
    timer = setTimeout(() => input.isConnected && onchange(input.value.trim()), wait);
  };
  input.addEventListener("input", (event) => event.isComposing || settle(300));
  input.addEventListener("compositionend", () => settle(300));
  return h(".search", icon("search"), input);
}

export const grid = (columns, rows) =>
  h(
    ".grid",
    { tabindex: 0 },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columns.map((name) => h("th", name)),
        ),
      ),
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            row.map((cell) => h("td", cell)),
          ),
        ),
      ),
    ),
  );

/** The rows of a paged list, and a button that fetches the next page while there is one. */
export function paged(page, fetch, row) {
  const list = h("ul.rows", page.items.map(row));
  const more = button(
    ".wide",
    t("more"),
    attempt(async () => {
      more.disabled = true;
      page = await fetch(page.next).finally(() => (more.disabled = false));
      const rows = page.items.map(row);
      list.append(...rows);
      rows[0]?.querySelector("a, button")?.focus();
      more.hidden = !page.next;
    }),
  );
  more.hidden = !page.next;
  return [list, more];
}
