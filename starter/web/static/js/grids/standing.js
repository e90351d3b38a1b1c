// How far a grid has come, and what it needs from the user.

import { Stopped } from "../run/stopped.js";
import {
  Button, dollars, Form, get, html, Input, Loaded, Notice, post, runPath, runPlace, Submit, t, useDraft, useLoad,
} from "../ui.js";
import { gridPath } from "./places.js";

export function Standing({ id, run, progress, grid, onChanged, onColumns }) {
  if (grid.of_report) {
    return html`<${Notice} icon="table">
      ${t("grid.of_report")}<a href=${runPlace(id, run.version ? "/report" : "")}>${t("grid.of_report.open")}</a>
    <//>`;
  }
  if (run.status === "awaiting_approval") return html`<${Approval} ...${{ id, progress, grid, onChanged, onColumns }} />`;
  if (run.status === "running") return html`<${Filling} progress=${progress} grid=${grid} />`;
  if (["complete", "partial"].includes(run.status)) return null;
  return html`<${Halt} key=${run.status} status=${run.status} ...${{ id, onChanged }} />`;
}

function Halt({ id, status, onChanged }) {
  const run = useLoad((signal) => get(runPath(id, "/progress"), {}, signal));
  const onResumed = () => Promise.all([onChanged(), run.reload()]);
  // It may have gone on since the grid was last asked about.
  const show = (data) => data.status === status && html`<${Stopped} run=${data} onResumed=${onResumed} />`;
  return html`<${Loaded} of=${run}>${show}<//>`;
}

function Filling({ progress: { rows, rows_done, estimate }, grid }) {
  const isPlanning = !grid.columns.length || !rows;
  const text = isPlanning ? t("grid.preparing") : t("grid.filling", { done: rows_done, n: rows });
  return html`<div class="filling">
    <progress max=${rows || 1} ...${isPlanning ? {} : { value: rows_done }} aria-label=${text} />
    <span class="hint">${text} ${costOf(estimate)}</span>
  </div>`;
}

const costOf = (estimate) =>
  estimate?.cost_usd != null ? t("grid.estimate", { cost: dollars(estimate.cost_usd) }) : "";

function Approval({ id, progress, grid, onChanged, onColumns }) {
  const [feedback, setFeedback, forget] = useDraft(`run.${id}.feedback`);

  async function answer(body) {
    await post(gridPath(id, "/approve"), body);
    forget();
    await onChanged();
  }
  return html`<section class="card approval">
    <h2>${t("grid.approval")}</h2>
    <p class="quiet">${t("grid.approval.text", { n: progress.rows })} ${costOf(progress.estimate)}</p>
    <ul>${grid.columns.map(({ name, question }) => html`<li><b>${name}</b>${" "}${question}</li>`)}</ul>
    <div class="tools">
      <${Button} class="primary" onClick=${() => answer({})}>${t("grid.approve")}<//>
      <${Button} icon="pen" onClick=${onColumns}>${t("grid.columns.change")}<//>
      <${Form} act=${() => answer({ feedback })}>
        <${Input} required value=${feedback} onChange=${setFeedback} placeholder=${t("grid.feedback")} aria-label=${t("grid.feedback")} />
        <${Submit} class="">${t("grid.feedback.send")}<//>
      <//>
    </div>
  </section>`;
}
