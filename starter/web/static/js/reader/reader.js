// The report, with its evidence beside it. On a narrow screen the evidence rises from below.

import { get, runPath } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { button, iconButton } from "../forms.js";
import { entitle, note, runPlace } from "../places.js";
import { empty, facts, load, tabs } from "../widgets.js";
import { projectName, t } from "../words.js";
import { build, sentences } from "./article.js";
import { askPane } from "./asking.js";
import { evidenceOf } from "./evidence.js";
import { failures, openCount, openPane, sourcesPane } from "./panes.js";
import { redoDialog, toolbar } from "./toolbar.js";

const isWide = () => matchMedia("(min-width: 960px)").matches;

export function reader({ id, query, signal }) {
  const page = h(".reader");
  const fetch = () =>
    Promise.all([
      get(runPath(id), {}, signal),
      get(runPath(id, "/reading"), { version: query.version }, signal),
    ]);
  load(page, fetch, ([run, reading]) => layout(run, reading, query.claim, signal));
  return page;
}

function layout(run, reading, wanted, signal) {
  const { report } = reading;
  entitle(reading.title);
  const article = h(".prose", { lang: report.language }, reading.article.map(build));
  const { ids, mark } = sentences(article, choose);
  const backing = h(
    "",
    { "aria-live": "polite" },
    empty("note", t("evidence.none"), t("evidence.none.text")),
  );
  const position = h("span.hint");
  let current;

  const step = (by) => () => choose(ids.at((ids.indexOf(current) + by) % ids.length));
  const pager = h(
    ".pager",
    { hidden: true },
    position,
    iconButton("up", t("evidence.previous"), step(-1)),
    iconButton("down", t("evidence.next"), step(1)),
  );
  const side = tabs({
    evidence: [t("evidence"), [pager, backing]],
    sources: [t("sources"), sourcesPane(reading, choose), Object.keys(reading.numbers).length],
    open: [t("open"), openPane(report), openCount(report)],
    ask: [t("ask"), askPane(run.run_id)],
  });
  const panel = h(
    "aside.panel",
    { "aria-label": t("evidence") },
    h(
      "header",
      { onclick: ({ target }) => target.closest("[role=tab]") && raise(true) },
      side.bar,
      iconButton("close", t("close"), lower),
    ),
    side.panes,
  );

  function raise(isRaised) {
    panel.parentElement?.classList.toggle("raised", isRaised);
  }

  function lower() {
    raise(false);
    mark(current)?.focus({ preventScroll: true });
  }

  function show(id) {
    current = id;
    fill(backing, evidenceOf(reading, id));
    position.textContent = t("evidence.position", { n: ids.indexOf(id) + 1, all: ids.length });
    pager.hidden = false;
    side.show("evidence");
    side.panes[0].scrollTop = 0;
    for (const grid of backing.querySelectorAll(".grid:has(mark)")) {
      const right = (element) => element.getBoundingClientRect().right;
      grid.scrollLeft = right(grid.querySelector("mark").parentElement) - right(grid);
    }
    return mark(id);
  }

  function choose(id) {
    raise(true);
    reveal(show(id));
    note({ claim: id });
  }

  /** Brings a sentence between the toolbar and, on a narrow screen, the raised panel. */
  function reveal(sentence) {
    sentence.scrollIntoView({ block: "nearest", inline: "nearest" });
    const { top, bottom } = sentence.getBoundingClientRect();
    const ceiling = tools.getBoundingClientRect().height + (isWide() ? 80 : 16);
    const floor = (isWide() ? innerHeight : panel.getBoundingClientRect().top) - 24;
    scrollBy(0, Math.min(top - ceiling, Math.max(0, bottom - floor)));
  }

  function open(name) {
    side.show(name);
    raise(true);
  }

  const tools = toolbar(run, reading, article);
  addRedoButtons(article, run.run_id, reading);
  addEventListener(
    "keydown",
    ({ key, target }) => key === "Escape" && !target.closest("dialog, .menu") && lower(),
    { signal },
  );
  if (ids.includes(wanted)) setTimeout(() => choose(wanted));
  else if (isWide() && ids.length)
    show(reading.claims.find(({ supports }) => supports.length)?.id ?? ids[0]);
  return [
    h(".sheet", tools, h("article", notices(run, report), titleBlock(run, reading, open), article)),
    panel,
  ];
}

function titleBlock(run, reading, open) {
  const { report } = reading;
  const count = (status) => reading.claims.filter((claim) => claim.status === status).length;
  const tally = ["supported", "derived", "analysis", "assumed", "disputed", "doubted", "unchecked"]
    .filter(count)
    .map((status) => h("li", { class: status }, t(`claim.${status}`, { n: count(status) })));
  const removed = button(".link", t("claim.removed", { n: failures(report).length }), () =>
    open("open"),
  );
  return h(
    "header.title",
    h(
      ".kicker",
      report.mark && h("span.badge.failed", report.mark),
      facts(reading.dateline, projectName(run.project)),
    ),
    h("h1", { lang: report.language }, reading.title),
    reading.understood_as && h("p.hint", reading.understood_as),
    h("ul.tally", tally, failures(report).length > 0 && h("li.removed", removed)),
    h("p.hint.phone", t("evidence.none.text")),
  );
}

function notices(run, report) {
  const notice = (text, label, href) =>
    h("p.notice", icon("again"), h("span", text), h("a", { href }, label));
  if (!["complete", "partial"].includes(run.status)) {
    return notice(
      t("reader.pending", { status: t(`status.${run.status}`) }),
      t("reader.watch"),
      runPlace(run.run_id),
    );
  }
  if (report.version < run.versions.at(-1).version) {
    return notice(t("reader.older"), t("reader.latest"), runPlace(run.run_id, "/report"));
  }
  const changes = runPlace(run.run_id, "/changes", { after: report.version });
  return (
    report.version > 1 && notice(t("version", { n: report.version }), t("reader.changes"), changes)
  );
}

function addRedoButtons(article, id, reading) {
  for (const heading of article.querySelectorAll(":scope > h2")) {
    const part = reading.parts.find((each) => each.heading === heading.textContent);
    if (!part) continue;
    const row = h(".section-head");
    heading.replaceWith(row);
    row.append(
      heading,
      iconButton("pen", t("redo.title"), () => redoDialog(id, reading, part.name)),
    );
  }
}
