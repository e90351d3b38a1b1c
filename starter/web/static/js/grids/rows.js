// The fields in which rows are given: files, or names.

import {
  Dialog, Field, FileButton, FileChips, FileDrop, html, linesOf, post, say, t, TextArea, toast, useDraft,
  useFiles, withFiles,
} from "../ui.js";
import { gridPath } from "./places.js";

const CHIPS_SHOWN = 24;

export function FileFields({ files, setFiles }) {
  const add = (added) => setFiles((all) => withFiles(all, added));
  const without = (file) => setFiles((all) => all.filter((other) => other !== file));
  return html`
    <${FileDrop} class="row-files" onFiles=${add}>
      <${FileChips} files=${files.slice(-CHIPS_SHOWN)} onRemove=${without} />
      <div class="tools">
        <${FileButton} onFiles=${add}>${t("grid.files.choose")}<//>
        <span class="hint">${files.length ? t("grid.files.count", { n: files.length }) : t("grid.files.drop")}</span>
        ${files.length > 1 && html`<button type="button" class="link" onClick=${() => setFiles([])}>${t("grid.files.clear")}</button>`}
      </div>
    <//>
  `;
}

export const NameField = ({ names, setNames }) => html`
  <${Field} label=${t("grid.names")} hint=${t("grid.names.hint")}>
    <${TextArea} rows="4" value=${names} onChange=${setNames} />
  <//>
`;

/** Posts a request with its files, and passes on the server's warnings. */
export async function send(path, request, parts, headers) {
  const body = new FormData();
  body.append("request", JSON.stringify(request));
  for (const [name, files] of Object.entries(parts)) for (const file of files) body.append(name, file);
  const run = await post(path, body, { headers });
  for (const notice of run.notices.slice(0, 5)) toast(say(notice), true);
  return run;
}

export function RowsDialog({ id, rowsAre, onAdded, onClose }) {
  const [names, setNames, forget] = useDraft(`run.${id}.names`);
  const [files, setFiles] = useFiles(`run.${id}.files`);
  const isOfFiles = rowsAre === "documents";

  async function act() {
    if (!(isOfFiles ? files : linesOf(names)).length) throw new Error(t("grid.rows.none"));
    await send(gridPath(id, "/rows"), { rows: linesOf(names) }, { files });
    forget();
    await Promise.all([setFiles([]), onAdded()]);
  }
  return html`
    <${Dialog} title=${t("grid.rows.add")} confirm=${t("grid.fill")} ...${{ act, onClose }}>
      <p class="quiet">${t("grid.rows.text")}</p>
      ${isOfFiles
        ? html`<${FileFields} ...${{ files, setFiles }} />`
        : html`<${NameField} ...${{ names, setNames }} />`}
    <//>
  `;
}
