// What became of an edit: its verdict, the passages that it could cite, or a conflict.

import { Button, get, html, Loaded, Notice, runPath, SearchBox, t, useLoad, useState } from "../ui.js";
import { SourceHead } from "./evidence.js";

// The card names a passage's heading already.
const withoutHeading = (text) => text.replace(/^#{1,6} .*\n+/, "");

export function Verdicts({ runId, line, passages, change }) {
  if (!["sentence", "row"].includes(line.kind)) {
    return line.verdicts.map(({ problem }) => html`<${Notice} kind="warn">${problem}<//>`);
  }
  const isOpen = (each) => each.status === "unsupported" || each.evidence_changed;
  const shown = line.verdicts.filter((each) => line.verdicts.length === 1 || isOpen(each));
  return shown.map((verdict) => html`<${Verdict} key=${verdict.id} ...${{ runId, verdict, passages, change }} />`);
}

function Verdict({ runId, verdict, passages, change }) {
  const [words, setWords] = useState("");
  const path = runPath(runId, "/edits/passages");
  const found = useLoad((signal) => (words ? get(path, { q: words }, signal) : []), [words]);
  const hasFailed = verdict.status === "unsupported";
  if (!hasFailed && !verdict.evidence_changed) return null;

  const cite = (passage) => change([{ action: "cite", line: verdict.id, passage }]);
  const card = (passage) => html`<section class="support" key=${passage.id}>
    <${SourceHead} source=${passage.source} place=${passage.place} />
    <p class="quoted" lang=${passage.source.language}>${withoutHeading(passage.text)}</p>
    ${!verdict.cited.includes(passage.id) && html`<${Button} icon="link" onClick=${() => cite(passage.id)}>${t("edit.cite")}<//>`}
  </section>`;
  function listed(title, ids) {
    const known = ids.flatMap((id) => passages[id] ?? []);
    return known.length > 0 && html`<p class="label">${t(title)}</p>${known.map(card)}`;
  }
  const accept = () => change([{ action: "choose", line: verdict.id, keep: "both" }]);
  return html`<div class="verdicts">
    ${hasFailed && html`<${Notice} kind="warn"><span>${verdict.problem} ${t("edit.kept")}</span><//>`}
    ${verdict.evidence_changed &&
    html`<${Notice} kind="warn">
      <span>${t("edit.changed")}</span>
      <${Button} class="link" onClick=${accept}>${t("edit.accept")}<//>
    <//>`}
    ${listed("edit.cited", verdict.cited)} ${hasFailed && listed("edit.offered", verdict.offered)}
    <${SearchBox} label=${t("edit.search")} value=${words} onChange=${setWords} />
    ${words &&
    html`<${Loaded} of=${found}>
      ${(hits) => (hits.length || found.busy ? hits.map(card) : html`<p class="hint">${t("edit.none_found")}</p>`)}
    <//>`}
  </div>`;
}

/** `line` was saved after `first`, by somebody who had not seen it. */
export function Conflict({ line, first, change }) {
  const keep = (which) => change([{ action: "choose", line: line.id, keep: which }], undefined, first.id);
  const side = (text, name, which) => html`<section class="support">
    <p class="label">${t(name)}</p>
    <p class="quoted">${text.cells.join(" | ")}</p>
    <${Button} onClick=${() => keep(which)}>${t("edit.keep")}<//>
  </section>`;
  return html`<div class="conflict">
    <${Notice} kind="warn">
      <span>${t("edit.conflict")}</span>
      <${Button} class="link" onClick=${() => keep("both")}>${t("edit.keep.both")}<//>
    <//>
    <div class="cells">${side(first, "edit.conflict.first", "other")}${side(line, "edit.conflict.second", "this")}</div>
  </div>`;
}
