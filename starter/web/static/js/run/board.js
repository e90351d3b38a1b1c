import { classes, clock, Detail, html, Icon, language, named, Outward, siteOf, t } from "../ui.js";

const STAGES = ["planning", "writing", "publishing"];
const STEPS = ["researching", "drafting", "reviewing"];
const REACHED = { researching: 0, drafting: 1, reviewing: 2, revising: 2, done: 3 };
const SOURCE_ICONS = { web: "globe", document: "file", query: "table" };
// The page says what these mean in its own words.
const TOLD_ELSEWHERE = ["commission", "parked"];

export function Stages({ run: { stage, status } }) {
  const now = stage === "done" ? STAGES.length : STAGES.indexOf(stage);
  const item = (name, place) => html`
    <li class=${classes(place < now && "done")} aria-current=${place === now ? "step" : undefined}>
      <i>${place < now ? html`<${Icon} name="check" />` : place + 1}</i>${t(`stage.${name}`)}
    </li>
  `;
  return html`<ol class=${classes("stages", status === "running" && "moving")}>${STAGES.map(item)}</ol>`;
}

export function SectionBoard({ run }) {
  const isMoving = run.status === "running";
  if (run.status === "awaiting_approval" || !(run.sections.length || isMoving)) return null;
  const isOverall = isMoving && run.doing.length > 0 && !run.sections.some((s) => s.doing.length);
  const overall = html`
    <li class="overall">
      <i class="spinner" />
      <div>${run.doing.length ? html`<${Work} steps=${run.doing} />` : t("run.starting")}</div>
    </li>
  `;
  return html`
    <ol class=${classes("card board", isMoving && "moving")}>
      ${(isOverall || !run.sections.length) && overall}
      ${run.sections.map((each) => html`<${Section} key=${each.part} section=${each} isMoving=${isMoving} />`)}
    </ol>
  `;
}

const partName = ({ part, heading }) => heading || named("part", part);

function Section({ section, isMoving }) {
  const reached = REACHED[section.stage] ?? -1;
  const step = (_, place) =>
    html`<i class=${classes(place < reached && "done", place === reached && "now")} />`;
  const number = /\d+$/.exec(section.part)?.[0] ?? "·";
  const draft = html`
    <div class="draft">
      <span class="label">${t("run.unchecked")}</span><p><span>${section.draft}</span></p>
    </div>
  `;
  return html`
    <li class=${section.stage}>
      <span class="number">${section.stage === "done" ? html`<${Icon} name="check" />` : number}</span>
      <div class="what">
        <h3>${partName(section)}</h3>
        ${isMoving && section.doing.length > 0 && html`<${Work} steps=${section.doing} />`}
        ${section.stage === "left_out" && html`<${Detail} text=${section.decision} />`}
      </div>
      <div class="state">
        <span>${t(`stage.${section.stage}`)}</span><div class="steps">${STEPS.map(step)}</div>
      </div>
      ${isMoving && section.draft && draft}
    </li>
  `;
}

function Work({ steps }) {
  const doing = (step) => `${named("agent", step.agent)} · ${named("doing", step.capability)}`;
  const failed = steps.find((step) => step.trouble);
  return html`
    <p class="doing">${[...new Set(steps.map(doing))].slice(0, 2).join(t("list.separator"))}</p>
    ${failed && html`<p class="doing warn">${t("run.retrying", { n: failed.attempt })}</p>`}
    <${Detail} text=${failed?.trouble} />
  `;
}

export function Sources({ sources }) {
  const row = (source) => html`
    <li>
      <${Icon} name=${SOURCE_ICONS[source.kind] ?? "file"} />
      <div>
        <${Outward} href=${source.url}>${source.title || source.url}<//>
        <span class="hint">${siteOf(source.url)}</span>
      </div>
    </li>
  `;
  return html`
    <aside>
      <h2 class="label">${t("run.latest")}</h2>
      ${
        sources.length
          ? html`<ul class="read">${sources.map(row)}</ul>`
          : html`<p class="hint">${t("run.unread")}</p>`
      }
    </aside>
  `;
}

export function Log({ run, messages }) {
  function line([key, { at, sender, type, content, context }]) {
    const section = run.sections.find((each) => each.part === context.part);
    const about = [
      named("message", type),
      section && partName(section),
      context.verdict && named("verdict", context.verdict),
    ];
    const words = !TOLD_ELSEWHERE.includes(type) && content;
    // The log is kept in English, and its notes may quote a provider or a library.
    const isPlain = sender === "user" || (language === "en" && type !== "note");
    return html`
      <li key=${key}>
        <time>${clock(at)}</time>
        <div>
          <p><b>${named("agent", sender)}</b>${["", ...about.filter(Boolean)].join(" · ")}</p>
          ${isPlain ? html`<p class="said">${words}</p>` : html`<${Detail} text=${words} />`}
        </div>
      </li>
    `;
  }
  return html`<ol class="log">${[...messages].map(line)}</ol>`;
}
