// What differs between two versions of a report.

import {
  Badge,
  Empty,
  Field,
  get,
  Heading,
  html,
  Icon,
  Loaded,
  moment,
  note,
  runPath,
  runPlace,
  Select,
  t,
  useLoad,
  useTitle,
} from "../ui.js";

export function Comparison({ id, query: { before, after } }) {
  useTitle(t("compare"));
  const loaded = useLoad(
    (signal) =>
      Promise.all([
        get(runPath(id), {}, signal),
        get(runPath(id, "/changes"), { before, after }, signal),
      ]),
    [id, before, after],
  );
  return html`<div class="page">
    <${Loaded} of=${loaded}>${([run, compared]) => html`<${Changes} ...${{ run, compared }} />`}<//>
  </div>`;
}

function Changes({ run, compared }) {
  const { before, after, changes } = compared;
  const versions = run.versions.map(({ version, created_at }) => [
    version,
    `${t("version", { n: version })} · ${moment(created_at)}`,
  ]);
  const choice = (name) =>
    html`<${Field} label=${t(`compare.${name}`)}>
      <${Select}
        options=${versions}
        value=${compared[name]}
        onChange=${(version) => note({ before, after, [name]: version })}
      />
    <//>`;

  function side(change, name, tag) {
    if (!change[name]) return html`<span />`;
    const place = { version: compared[name], claim: change[`${name}_claim`] };
    return html`<a href=${runPlace(run.run_id, "/report", place)} class=${name} lang=${compared.language}>
      ${marked(change[name], change[`${name}_words`], tag)}
    </a>`;
  }
  const row = (change) =>
    html`<li>
      <${Badge} group="change" name=${change.kind} />
      ${side(change, "before", "del")}${side(change, "after", "ins")}
    </li>`;
  return html`
    <${Heading} title=${t("compare")} text=${compared.title}>
      <a class="button" href=${runPlace(run.run_id, "/report", { version: after })}>
        <${Icon} name="left" />${t("run.read", { n: after })}
      </a>
    <//>
    <div class="fields pair">${choice("before")}${choice("after")}</div>
    ${changes.length
      ? html`<ul class="rows changes">${changes.map(row)}</ul>`
      : html`<${Empty} icon="check" title=${t("compare.same")} text=${t("compare.same.text")} />`}
  `;
}

/** Spans count code points, as the server does. */
function marked(text, spans, tag) {
  const letters = [...text];
  const edges = [0, ...spans.flat(), letters.length];
  return edges.slice(1).map((end, place) => {
    const piece = letters.slice(edges[place], end).join("");
    return place % 2 ? html`<${tag}>${piece}<//>` : piece;
  });
}
