// What stands behind one sentence.

import { calendarDate, day, Facts, html, Icon, named, Outward, siteOf, t } from "../ui.js";
import { OpenOriginal } from "../original/viewer.js";
import { Passage } from "./passage.js";

const STATUS_ICONS = { supported: "check", derived: "sum", analysis: "talk" };
const SOURCE_ICONS = { web: "globe", document: "file", query: "table" };

export function Evidence({ reading, id }) {
  const { report } = reading;
  const backing = reading.claims.find((each) => each.id === id);
  const claim = report.claims.find((each) => each.id === id);
  const { status } = backing;
  const sources = status === "supported" ? backing.independent_sources : 0;

  // The panel voted on the section as it was written, so its votes say nothing of an edit.
  const review = reading.reviews.find((each) => each.section === claim.section);

  function card(support) {
    const passage = report.passages.find((each) => each.id === support.passage);
    return html`<${SourceCard}
      key=${passage.id}
      runId=${report.run_id}
      source=${report.sources.find((each) => each.id === passage.source)}
      passage=${passage}
      support=${support}
      number=${reading.numbers[passage.source]}
      tables=${reading.tables[passage.id]}
      language=${report.language}
    />`;
  }
  return html`
    <div class="finding ${status}">
      <p class="verdict">
        <${Icon} name=${STATUS_ICONS[status] ?? "alert"} />
        ${sources > 1 ? t("claim.several", { n: sources }) : t(`claim.${status}.title`)}
      </p>
      ${status !== "supported" && html`<p class="hint">${t(`claim.${status}.text`)}</p>`}
      ${claim.problem && html`<p class="hint" lang=${report.language}>${claim.problem}</p>`}
      ${claim.author === "user" && status !== "unsupported" && html`<p class="hint">${t("claim.yours")}</p>`}
      ${claim.evidence_changed && html`<p class="hint doubt">${t("claim.changed.text")}</p>`}
    </div>
    <p class="claimed" lang=${report.language}>${claim.text}</p>
    <${Arithmetic} calculations=${backing.calculations} />
    ${backing.supports.map(card)}
    <${Checks} claim=${claim} />
    <${Review} panel=${claim.author !== "user" && review} />
  `;
}

const typeset = (expression) =>
  expression
    .replace(/(?<![\d.,])\d{5,}/g, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ","))
    .replaceAll("*", "×")
    .replaceAll(" - ", " − ");

function Arithmetic({ calculations }) {
  const line = ({ working, expression, result }) =>
    html`<p class="sum">${typeset(working || expression)} = <b>${result}</b></p>`;
  if (!calculations.length) return null;
  return html`<section class="working">
    <h3 class="label">${t("evidence.arithmetic")}</h3>
    ${calculations.map(line)}
  </section>`;
}

export function SourceHead({ source, number, place }) {
  const where =
    source.publisher || siteOf(source.url) || (source.file !== source.title && source.file);
  const parts = [
    html`<span>
      <${Icon} name=${SOURCE_ICONS[source.kind] ?? "file"} />${where || named("kind", source.kind)}
    </span>`,
    place !== source.title && place && html`<b>${place}</b>`,
    source.published && t("evidence.published", { date: calendarDate(source.published) }),
  ];
  return html`<header class="origin">
    ${number && html`<span class="number">${number}</span>`}
    <div>
      <h3><${Outward} href=${source.url}>${source.title || source.file || source.url}<//></h3>
      <${Facts} parts=${parts} />
    </div>
  </header>`;
}

/** A passage under its source. `support` has its `place`, and the `words` and `figures` to mark. */
export function SourceCard({ runId, source, passage, support = {}, number, tables, language }) {
  const { words, figures, place } = support;
  const saved = source.retrieved_at && t("evidence.saved", { date: day(source.retrieved_at) });
  return html`<section class="support">
    <${SourceHead} source=${source} number=${number} place=${place} />
    <div lang=${source.language || language}>
      <${Passage} text=${passage.text} ...${{ words, figures, place, tables }} />
    </div>
    ${source.query &&
    html`<div class="query">
      <span class="label">${t("evidence.query")}</span>
      <pre>${source.query}</pre>
    </div>`}
    ${passage.ocr && html`<p class="hint doubt">${t("evidence.ocr")}</p>`}
    <footer>
      <span class="hint">${saved}</span>
      <${OpenOriginal} runId=${runId} passageId=${passage.id} spans=${words} />
    </footer>
  </section>`;
}

function Checks({ claim: { code_verdict, fact_checked, passages } }) {
  // With no passage, as in an assumption, there are no words to find or to read it beside.
  const ofPassages = [code_verdict, fact_checked && "read"];
  const passed = (passages.length ? ofPassages : [fact_checked && "passed"]).filter(Boolean);
  const line = (name) => html`<li class="passed"><${Icon} name="check" />${t(`evidence.${name}`)}</li>`;
  if (!passed.length) return null;
  return html`<section class="votes">
    <h3 class="label">${t("evidence.checks")}</h3>
    <ul>
      ${passed.map(line)}
    </ul>
  </section>`;
}

function Review({ panel }) {
  const vote = ({ member, verdict, reasons }) =>
    html`<li>
      <span>${named("agent", member)}</span>
      <span class="badge ${verdict}">${named("verdict", verdict)}</span>
      ${reasons &&
      html`<details>
        <summary>${t("evidence.reasons")}</summary>
        <p class="said">${reasons}</p>
      </details>`}
    </li>`;
  if (!panel?.votes?.length) return null;
  return html`<section class="votes">
    <h3 class="label">${t("evidence.panel")}</h3>
    <ul>
      ${panel.votes.map(vote)}
    </ul>
    ${panel.revisions > 0 &&
    html`<p class="hint">${t("evidence.revisions", { n: panel.revisions })}</p>`}
  </section>`;
}
