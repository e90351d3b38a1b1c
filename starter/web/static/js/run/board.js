import { h, icon, outward, siteOf } from "../dom.js";
import { clock, named, t } from "../words.js";

const STAGES = ["planning", "writing", "publishing"];
const STEPS = ["researching", "drafting", "reviewing"];
const REACHED = { researching: 0, drafting: 1, reviewing: 2, revising: 2, done: 3 };
export const SOURCE_ICONS = { web: "globe", document: "file", query: "table" };

export function stages({ stage, status }) {
  const now = stage === "done" ? STAGES.length : STAGES.indexOf(stage);
  const item = (name, place) =>
    h(
      "li",
      { class: place < now && "done", "aria-current": place === now ? "step" : null },
      h("i", place < now ? icon("check") : place + 1),
      t(`stage.${name}`),
    );
  return h("ol.stages", { class: status === "running" && "moving" }, STAGES.map(item));
}

export function sectionBoard(run) {
  const isMoving = run.status === "running";
  const overall = isMoving && run.doing.length > 0 && !run.sections.some((s) => s.doing.length);
  if (run.status === "awaiting_approval" || !(run.sections.length || isMoving)) return null;
  const pending = h("li.overall", h("i.spinner"), h("", work(run.doing) ?? t("run.starting")));
  return h(
    "ol.card.board",
    { class: isMoving && "moving" },
    (overall || !run.sections.length) && pending,
    run.sections.map((section) => sectionRow(section, isMoving)),
  );
}

const partName = (part, heading) => heading || named("part", part);

function sectionRow(section, isMoving) {
  const reached = REACHED[section.stage] ?? -1;
  const step = (_, place) =>
    h("i", { class: place < reached ? "done" : place === reached && "now" });
  const number = /^\d+$/.test(section.part) ? section.part : "·";
  return h(
    "li",
    { class: section.stage },
    h("span.number", section.stage === "done" ? icon("check") : number),
    h(
      ".what",
      h("h3", partName(section.part, section.heading)),
      isMoving && work(section.doing),
      section.stage === "left_out" && h("p.doing", section.decision),
    ),
    h(".state", h("span", t(`stage.${section.stage}`)), h(".steps", STEPS.map(step))),
    isMoving &&
      section.draft &&
      h(".draft", h("span.label", t("run.unchecked")), h("p", h("span", section.draft))),
  );
}

function work(steps) {
  if (!steps.length) return null;
  const kinds = new Set(steps.map((step) => `${named("agent", step.agent)} · ${doing(step)}`));
  const failed = steps.find((step) => step.trouble);
  return [
    h("p.doing", [...kinds].slice(0, 2).join(t("list.separator"))),
    failed && h("p.doing.warn", t("run.retrying", { n: failed.attempt, why: failed.trouble })),
  ];
}

const doing = (step) => named("doing", step.capability);

export function sourceList(sources) {
  const row = (source) =>
    h(
      "li",
      icon(SOURCE_ICONS[source.kind] ?? "file"),
      h("", outward(source.url, source.title || source.url), h("span.hint", siteOf(source.url))),
    );
  return [
    h("h2.label", t("run.latest")),
    sources.length ? h("ul.read", sources.map(row)) : h("p.hint", t("run.unread")),
  ];
}

export function messageLine(message, run) {
  const { part, verdict } = message.context;
  const section = run.sections.find((each) => each.part === part);
  const about = [
    named("message", message.type),
    section && partName(part, section.heading),
    verdict && named("verdict", verdict),
  ];
  return h(
    "li",
    h("time", clock(message.at)),
    h(
      "",
      h("p", h("b", named("agent", message.sender)), " · ", about.filter(Boolean).join(" · ")),
      message.type !== "commission" && message.content && h("p.said", message.content),
    ),
  );
}
