// What stands behind one sentence.

import { h, icon, outward, siteOf } from "../dom.js";
import { SOURCE_ICONS } from "../run/board.js";
import { facts } from "../widgets.js";
import { calendarDate, day, named, t } from "../words.js";
import { passageView } from "./passage.js";

const STATUS_ICONS = { supported: "check", derived: "sum", analysis: "talk" };

export function evidenceOf(reading, id) {
  const { report } = reading;
  const backing = reading.claims.find((each) => each.id === id);
  const claim = report.claims.find((each) => each.id === id);
  const sources = backing.status === "supported" ? backing.independent_sources : 0;
  return [
    h(
      ".finding",
      { class: backing.status },
      h(
        "p.verdict",
        icon(STATUS_ICONS[backing.status] ?? "alert"),
        sources > 1 ? t("claim.several", { n: sources }) : t(`claim.${backing.status}.title`),
      ),
      backing.status !== "supported" && h("p.hint", t(`claim.${backing.status}.text`)),
    ),
    h("p.claimed", { lang: report.language }, claim.text),
    arithmetic(backing.calculations),
    backing.supports.map((support) => sourceCard(reading, support)),
    checks(claim),
    review(reading.reviews.find((each) => each.section === claim.section)),
  ];
}

const typeset = (expression) =>
  expression
    .replace(/(?<![\d.,])\d{5,}/g, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ","))
    .replaceAll("*", "×")
    .replaceAll(" - ", " − ");

function arithmetic(calculations) {
  const line = ({ working, expression, result }) =>
    h("p.sum", typeset(working || expression), " = ", h("b", result));
  if (!calculations.length) return null;
  return h("section.working", h("h3.label", t("evidence.arithmetic")), calculations.map(line));
}

export function sourceHead(reading, source, ...details) {
  const where =
    source.publisher || siteOf(source.url) || (source.file !== source.title && source.file);
  return h(
    "header.origin",
    h("span.number", reading.numbers[source.id]),
    h(
      "",
      h("h3", outward(source.url, source.title || source.file || source.url)),
      facts(
        [h("span", icon(SOURCE_ICONS[source.kind] ?? "file"), where || named("kind", source.kind))],
        details,
        source.published && t("evidence.published", { date: calendarDate(source.published) }),
      ),
    ),
  );
}

function sourceCard(reading, support) {
  const passage = reading.report.passages.find(({ id }) => id === support.passage);
  const source = reading.report.sources.find(({ id }) => id === passage.source);
  return h(
    "section.support",
    sourceHead(reading, source, support.place && h("b", support.place)),
    h(
      "",
      { lang: source.language || reading.report.language },
      passageView(passage.text, { ...support, tables: reading.tables[passage.id] }),
    ),
    source.query && h(".query", h("span.label", t("evidence.query")), h("pre", source.query)),
    passage.ocr && h("p.hint.doubt", t("evidence.ocr")),
    source.retrieved_at && h("p.hint", t("evidence.saved", { date: day(source.retrieved_at) })),
  );
}

function checks({ code_verdict, fact_checked, passages }) {
  // With no passage, as in an assumption, there are no words to find or to read it beside.
  const ofPassages = [code_verdict, fact_checked && "read"];
  const passed = (passages.length ? ofPassages : [fact_checked && "passed"]).filter(Boolean);
  if (!passed.length) return null;
  const line = (name) => h("li.passed", icon("check"), t(`evidence.${name}`));
  return h("section.votes", h("h3.label", t("evidence.checks")), h("ul", passed.map(line)));
}

function review(panel) {
  if (!panel?.votes.length) return null;
  const vote = ({ member, verdict, reasons }) =>
    h(
      "li",
      h("span", named("agent", member)),
      h("span.badge", { class: verdict }, named("verdict", verdict)),
      reasons && h("details", h("summary", t("evidence.reasons")), h("p.said", reasons)),
    );
  return h(
    "section.votes",
    h("h3.label", t("evidence.panel")),
    h("ul", panel.votes.map(vote)),
    panel.revisions > 0 && h("p.hint", t("evidence.revisions", { n: panel.revisions })),
  );
}
