// The side panel's lists: the sources, and all that the report leaves open.

import { h } from "../dom.js";
import { button } from "../forms.js";
import { empty } from "../widgets.js";
import { t } from "../words.js";
import { sourceHead } from "./evidence.js";

export function sourcesPane(reading, choose) {
  const { passages, sources } = reading.report;
  const sourceOf = new Map(passages.map((passage) => [passage.id, passage.source]));
  function row(id) {
    const citing = reading.claims.filter(({ supports }) =>
      supports.some(({ passage }) => sourceOf.get(passage) === id),
    );
    return h(
      "section.support",
      sourceHead(
        reading,
        sources.find((source) => source.id === id),
      ),
      button(".link", t("sources.cited", { n: citing.length }), () => choose(citing[0].id)),
    );
  }
  const cited = Object.keys(reading.numbers).sort(
    (a, b) => reading.numbers[a] - reading.numbers[b],
  );
  return cited.length ? cited.map(row) : empty("file", t("sources.none"));
}

/** Earlier releases listed repeats among the removed sentences, though a repeat is no failure. */
export const failures = (report) => report.removed.filter(({ cause }) => cause !== "repeat");

export const openCount = (report) =>
  report.gaps.length + report.limits.length + failures(report).length;

export function openPane(report) {
  const group = (name, entries, row) =>
    entries.length > 0 &&
    h(
      "section.points",
      { class: name },
      h("h3.label", t(`open.${name}`)),
      h("p.hint", t(`open.${name}.text`)),
      h(
        "ul",
        entries.map((entry) => h("li", row(entry))),
      ),
    );
  const plain = (text) => h("p", text);
  return [
    !openCount(report) &&
      !report.skipped.length &&
      empty("check", t("open.none"), t("open.none.text")),
    group("gaps", report.gaps, plain),
    group("limits", report.limits, plain),
    report.limits.length > 0 && group("searches", report.searches, plain),
    group("removed", failures(report), ({ text, reason, section, sources }) => [
      h("p", h("del", text)),
      h("p.hint", { lang: report.language }, reason),
      section && h("p.hint", t("open.section", { heading: section })),
      sources.length > 0 && h("p.hint", t("open.cited", { sources: sources.join("; ") })),
    ]),
    group("skipped", report.skipped, ({ name, reason }) => [plain(name), h("p.hint", reason)]),
    group("question", report.question ? [report.question] : [], plain),
  ];
}
