import { gridPlace } from "../grids/places.js";
import {
  ago,
  Badge,
  Empty,
  Facts,
  get,
  Heading,
  html,
  Icon,
  note,
  ProjectChoice,
  projectName,
  Rows,
  runPlace,
  SearchBox,
  t,
  usePages,
  useTitle,
} from "../ui.js";

export function Runs({ query: { text, project } }) {
  useTitle(t("menu.runs"));
  const pages = usePages(
    (cursor, signal) => get("runs", { text, project, cursor }, signal),
    [text, project],
  );
  const empty =
    text || project
      ? html`<${Empty} icon="search" title=${t("nothing")} text=${t("nothing.text")} />`
      : html`
          <${Empty} icon="file" title=${t("runs.none")} text=${t("runs.none.text")}>
            <a class="button primary" href="#/">${t("runs.first")}</a>
          <//>
        `;
  return html`
    <div class="page">
      <${Heading} title=${t("menu.runs")}>
        <div class="tools">
          <a class="button" href="#/grids/new"><${Icon} name="table" />${t("runs.new_grid")}</a>
          <a class="button primary" href="#/"><${Icon} name="plus" />${t("runs.new")}</a>
        </div>
      <//>
      <div class="filters">
        <${SearchBox} label=${t("runs.search")} value=${text} onChange=${(text) => note({ text })} />
        <${ProjectChoice} value=${project} onChange=${(project) => note({ project })} />
      </div>
      <${Rows} of=${pages} row=${runRow} empty=${empty} />
    </div>
  `;
}

export function runRow(run) {
  const about = [
    run.is_grid && html`<b><${Icon} name="table" />${t("runs.grid")}</b>`,
    ago(run.created_at),
    projectName(run.project),
    run.version > 1 && t("version", { n: run.version }),
  ];
  const place = run.is_grid ? gridPlace(run.run_id) : runPlace(run.run_id);
  return html`
    <li key=${run.run_id}>
      <a class="row" href=${place}>
        <div class="what">
          <h3>${run.title || run.question}</h3>
          ${run.title && run.title !== run.question && html`<p class="asked">${run.question}</p>`}
          <${Facts} parts=${about} />
        </div>
        <${Badge} group="status" name=${run.status} />
      </a>
    </li>
  `;
}
