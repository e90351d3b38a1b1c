// A report's title, and the count of its sentences by status.

import { Button, Facts, html, projectName, runPlace, t } from "../ui.js";
import { failures } from "./panes.js";
import { useReport } from "./state.js";

const STATUSES =
  "supported derived analysis assumed disputed doubted unsupported unchecked".split(" ");

export function TitleBlock() {
  const { runId, run, reading, report, version } = useReport();
  const changes =
    version > 1 &&
    html`<a href=${runPlace(runId, "/changes", { after: version })}>${t("reader.changes")}</a>`;
  return html`<header class="title">
    <div class="kicker">
      ${report.mark && html`<span class="badge failed">${report.mark}</span>`}
      <${Facts} parts=${[reading.dateline.split(" · "), changes, projectName(run.project)]} />
    </div>
    <h1 lang=${report.language}>${reading.title}</h1>
    ${reading.understood_as && html`<p class="hint">${reading.understood_as}</p>`}
    <${Tally} />
    <p class="hint phone">${t("evidence.none.text")}</p>
  </header>`;
}

/** Each count leads to the next sentence of its kind. */
function Tally() {
  const { reading, report, ids, chosen, choose, openPane } = useReport();
  const removed = failures(report).length;

  function count(name, claims) {
    const own = claims.map(({ id }) => id).filter((id) => ids.includes(id));
    const next = () => choose(own.find((id) => ids.indexOf(id) > ids.indexOf(chosen)) ?? own[0]);
    return own.length > 0 && entry(name, own.length, next);
  }
  const entry = (name, n, onClick) =>
    html`<li class=${name}>
      <${Button} class="link" onClick=${onClick}>${t(`claim.${name}`, { n })}<//>
    </li>`;
  return html`<ul class="tally">
    ${STATUSES.map((name) => count(name, reading.claims.filter(({ status }) => status === name)))}
    ${count("changed", report.claims.filter((claim) => claim.evidence_changed))}
    ${removed > 0 && entry("removed", removed, () => openPane("open"))}
  </ul>`;
}
