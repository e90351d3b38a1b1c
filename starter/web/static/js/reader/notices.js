// What a reader should know before the report itself.

import { get, html, Notice, runPath, runPlace, t, useLoad } from "../ui.js";
import { Outcome } from "./rewriting.js";
import { useReport } from "./state.js";

const Linked = ({ text, label, href }) =>
  html`<${Notice} icon="again"><span>${text}</span><a href=${href}>${label}</a><//>`;

/** `gone` is the id of a sentence that the address names, and that this version lacks. */
export function Notices({ gone }) {
  return html`${gone && html`<${Gone} id=${gone} />`}<${AboutVersion} /><${Outcome} />`;
}

function AboutVersion() {
  const { runId, run, isLatest } = useReport();
  if (!["complete", "partial"].includes(run.status)) {
    const text = t("reader.pending", { status: t(`status.${run.status}`) });
    return html`<${Linked} text=${text} label=${t("reader.watch")} href=${runPlace(runId)} />`;
  }
  if (isLatest) return null;
  const href = runPlace(runId, "/report");
  return html`<${Linked} text=${t("reader.older")} label=${t("reader.latest")} href=${href} />`;
}

function Gone({ id }) {
  const { runId, version } = useReport();
  const path = runPath(runId, `/claims/${encodeURIComponent(id)}`);
  const { data } = useLoad((signal) => get(path, {}, signal), [path]);
  const href = data && runPlace(runId, "/report", { version: data.version, claim: id });
  return html`<${Notice} kind="warn" class="gone">
    <div>
      <p>${t("reader.gone", { n: version })}</p>
      ${data &&
      html`<blockquote>${data.text}</blockquote>
        <a href=${href}>${t("reader.gone.see", { n: data.version })}</a>`}
    </div>
  <//>`;
}
