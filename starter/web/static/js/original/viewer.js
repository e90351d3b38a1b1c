// A cited passage in its source: on the file's own page, or in the whole saved text.

import {
  Button,
  calendarDate,
  download,
  get,
  html,
  IconButton,
  Loaded,
  Modal,
  Outward,
  runPath,
  siteOf,
  t,
  useLoad,
  useState,
} from "../ui.js";
import { Pages } from "./pages.js";
import { WholeText } from "./text.js";

/** `spans` are the cited words, as [start, end] in code points of the passage. */
export function OpenOriginal(cited) {
  const [isOpen, setOpen] = useState(false);
  return html`
    <${Button} class="link open-original" icon="file" onClick=${() => setOpen(true)}>
      ${t("original.open")}
    <//>
    ${isOpen && html`<${OriginalViewer} ...${cited} onClose=${() => setOpen(false)} />`}
  `;
}

export function OriginalViewer({ runId, passageId, spans = [], onClose }) {
  const found = useLoad(
    (signal) => get(runPath(runId, `/passages/${encodeURIComponent(passageId)}`), {}, signal),
    [runId, passageId],
  );
  const source = found.data?.source;
  // The screen behind has keys of its own.
  const keepKeys = (event) => event.stopPropagation();
  return html`
    <${Modal} class="original" aria-label=${t("original.title")} onClose=${onClose} onKeyDown=${keepKeys}>
      <header>
        <h2>${source ? source.file || source.title : t("original.title")}</h2>
        <${IconButton} icon="close" label=${t("close")} onClick=${onClose} />
      </header>
      <${Loaded} of=${found}>
        ${(original) => html`<${Shown} key=${passageId} ...${{ runId, original, spans }} />`}
      <//>
    <//>
  `;
}

function Shown({ runId, original, spans }) {
  const { source, files, pages } = original;
  const [asText, setAsText] = useState(!pages);
  const path = runPath(runId, `/sources/${encodeURIComponent(source.id)}`);
  const save = (name) => html`
    <${Button} class="link" icon="download" onClick=${() => download(`${path}/file`, { name })}>
      ${files.length > 1 ? t("original.downloadNamed", { name }) : t("original.download")}
    <//>
  `;
  const note =
    source.kind === "document" && !files.length
      ? t("original.notKept")
      : t("original.saved", { date: calendarDate(source.retrieved_at.slice(0, 10)) });
  return html`
    <div class="ways">
      ${files.map(save)}
      ${pages > 0 &&
      html`<${Button} class="link" icon="list" onClick=${() => setAsText(!asText)}>
        ${t(asText ? "original.asPages" : "original.asText")}
      <//>`}
      ${source.url && html`<${Outward} href=${source.url}>${siteOf(source.url)}<//>`}
      ${asText && html`<span class="hint">${note}</span>`}
    </div>
    <${asText ? WholeText : Pages} ...${{ runId, path, original, spans }} />
  `;
}
