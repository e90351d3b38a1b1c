// What a reader should know before the report itself.

import { get, html, Notice, runPath, runPlace, t, toast, useLoad } from "../ui.js";
import { Outcome } from "./rewriting.js";
import { useReport } from "./state.js";

const Linked = ({ text, label, kind, ...link }) =>
  html`<${Notice} icon="again" kind=${kind}><span>${text}</span><a ...${link}>${label}</a><//>`;

/** `gone` is the id of a sentence that the address names, and that this version lacks. */
export function Notices({ gone }) {
  return html`${gone && html`<${Gone} id=${gone} />`}<${AboutVersion} /><${Unsettled} /><${Outcome} />`;
}

/** In the report's own text, nothing shows that two sentences are rivals. */
function Unsettled() {
  const { runId, version, isLatest } = useReport();
  const lines = (signal) => (isLatest && version > 2 ? get(runPath(runId, "/edits"), {}, signal) : null);
  const rival = useLoad(lines, [runId, version, isLatest]).data?.lines.find((line) => line.rival_of);
  if (!rival) return null;
  const href = runPlace(runId, "/report", { edit: rival.id });
  return html`<${Notice} kind="warn"><span>${t("edit.conflict.open")}</span><a href=${href}>${t("edit.review")}</a><//>`;
}

function AboutVersion() {
  const { runId, run, isLatest, showVersion } = useReport();
  if (!["complete", "partial"].includes(run.status)) {
    const text = t("reader.pending", { status: t(`status.${run.status}`) });
    return html`<${Linked} text=${text} label=${t("reader.watch")} href=${runPlace(runId)} />`;
  }
  if (!isLatest) {
    // The address may name no version, and then following the link would change nothing.
    const onClick = (event) => {
      event.preventDefault();
      showVersion().catch((error) => toast(error.message, true));
    };
    const link = { href: runPlace(runId, "/report"), onClick };
    return html`<${Linked} text=${t("reader.older")} label=${t("reader.latest")} ...${link} />`;
  }
  if (run.status !== "partial") return null;
  const href = runPlace(runId, "", { stay: 1 });
  return html`<${Linked} kind="warn" text=${t("reader.partial")} label=${t("reader.watch")} href=${href} />`;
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
