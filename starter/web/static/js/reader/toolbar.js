// The bar above a report: its contents, its versions, its files, and further work on it.

import { gridPlace } from "../grids/places.js";
import { DeleteButton } from "../run/deleting.js";
import {
  Button,
  dollars,
  download,
  html,
  Icon,
  Menu,
  moment,
  note,
  Outward,
  runPath,
  runPlace,
  t,
} from "../ui.js";
import { anchored, wordsOf } from "./article.js";
import { RefreshDialog } from "./refreshing.js";
import { RewriteDialog, useLatestDialog } from "./rewriting.js";
import { ChangeSourcesButton } from "./sources.js";
import { useReport } from "./state.js";

const FORMATS = ["pdf", "docx", "html", "md", "xlsx", "bib", "json"];

export function Toolbar() {
  return html`<div class="toolbar">
    <${Contents} />
    <${Versions} />
    <div class="spacer" />
    <${Button} class="edit" icon="pen" aria-label=${t("edit.open")} onClick=${() => note({ edit: "all" })}>${t("edit.open")}<//>
    <${Downloads} />
    <${More} />
  </div>`;
}

const Link = ({ icon, href, hint, children, ...rest }) =>
  html`<a class="button" href=${href} ...${rest}>
    ${icon && html`<${Icon} name=${icon} />`}<span>${children}</span>
    ${hint && html`<span class="hint">${hint}</span>`}
  </a>`;

function Contents() {
  const { reading } = useReport();
  const opening = (node) => (node[0] === "section" ? node[2] : node);
  const headings = reading.article.map(opening).filter((node) => node?.[0] === "h2" && node[1].id);

  function jump(anchor) {
    const heading = anchored(document.querySelector(".manuscript"), anchor);
    heading.scrollIntoView();
    // The keyboard goes on from the section's first sentence.
    const follows = (each) =>
      heading.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING;
    const sentences = [...document.querySelectorAll(".manuscript [data-claim]")];
    sentences.find(follows)?.focus({ preventScroll: true });
  }
  const entry = (node) => html`<${Button} onClick=${() => jump(node[1].id)}>${wordsOf(node)}<//>`;
  if (!headings.length) return null;
  return html`<${Menu} label=${t("reader.contents")} icon="list">${headings.map(entry)}<//>`;
}

function Versions() {
  const { runId, run, version, showVersion } = useReport();
  const entry = (each) =>
    html`<${Button} aria-current=${each.version === version} onClick=${() => showVersion(each.version)}>
      ${t("version", { n: each.version })}<span class="hint">${moment(each.created_at)}</span>
    <//>`;
  if (run.versions.length < 2) return null;
  const changes = runPlace(runId, "/changes", { after: Math.max(2, version) });
  return html`<${Menu} class="versions" label=${t("version", { n: version })} icon="copy">
    <${Link} icon="copy" href=${changes}>${t("compare")}<//>
    <hr />
    ${run.versions.toReversed().map(entry)}
  <//>`;
}

function Downloads() {
  const { runId, version } = useReport();
  const save = (format, query) =>
    download(runPath(runId, `/report.${format}`), { version, ...query });
  const entry = (format) =>
    html`<${Button} onClick=${() => save(format)}>
      ${t(`format.${format}`)}<span class="hint">.${format}</span>
    <//>`;
  return html`<${Menu} label=${t("reader.download")} icon="download">
    ${FORMATS.map(entry)}
    <hr />
    <${Button} onClick=${() => save("zip")}>${t("original.zip")}<//>
    <${Button} onClick=${() => save("zip", { originals: true })}>${t("original.zipWhole")}<//>
  <//>`;
}

function More() {
  const { runId, run, openDialog } = useReport();
  const refresh = () => openDialog((onClose) => html`<${RefreshDialog} onClose=${onClose} />`);
  const open = useLatestDialog();
  const hasGrid = run.outline?.sections.some(({ columns }) => columns.length);
  const made = runPlace(runId, "", { stay: 1 });
  return html`<${Menu} label=${t("reader.more")} icon="more">
    <${Button} icon="rewrite" onClick=${() => open(RewriteDialog)}>${t("redo.open")}<//>
    <${ChangeSourcesButton} />
    <${Button} icon="again" onClick=${refresh}>${t("refresh.open")}<//>
    <hr />
    ${hasGrid && html`<${Link} icon="table" href=${gridPlace(runId)}>${t("grid.open")}<//>`}
    <${Link} icon="list" href=${made} hint=${dollars(run.usage.cost_usd)}>${t("reader.made")}<//>
    ${run.history_url &&
    html`<${Outward} class="button" href=${run.history_url}>
      <${Icon} name="out" /><span>${t("run.history")}</span>
    <//>`}
    <hr />
    <${DeleteButton} id=${runId} />
  <//>`;
}
