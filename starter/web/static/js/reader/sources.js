// Adds files and pages to a finished report, and excludes sources from it.

import {
  Button,
  Dialog,
  Field,
  FileButton,
  FileChips,
  FileDrop,
  get,
  html,
  linesOf,
  Loaded,
  Refusal,
  runPath,
  t,
  TextArea,
  useDraft,
  useFiles,
  useLoad,
  withFiles,
} from "../ui.js";
import { BuildsOn, useLatestDialog, useRedo } from "./rewriting.js";
import { useReport } from "./state.js";

export function ChangeSourcesButton(properties) {
  const open = useLatestDialog();
  return html`<${Button} icon="books" ...${properties} onClick=${() => open(SourcesDialog)}>
    ${t("sourcing.open")}
  <//>`;
}

function SourcesDialog({ seen, onClose }) {
  const { runId, version } = useReport();
  const sources = useLoad((signal) => get(runPath(runId, "/sources"), {}, signal), [runId, version]);
  const [files, setFiles] = useFiles(`run.${runId}.added`);
  const [urls, setUrls, forgetUrls] = useDraft(`run.${runId}.urls`);
  const [ticked, setTicked, forgetTicks] = useDraft(`run.${runId}.excluded`, []);
  const redo = useRedo();

  async function act() {
    const exclude = ticked.filter((name) => sources.data?.cited.some((each) => each.name === name));
    if (!files.length && !linesOf(urls).length && !exclude.length) {
      throw new Refusal(400, { kind: "no_source_change" });
    }
    await redo({ urls: linesOf(urls), exclude }, files);
    forgetUrls();
    forgetTicks();
    await setFiles([]);
  }

  const add = (more) => setFiles((now) => withFiles(now, more));
  const tick = (name, isOn) => setTicked((now) => (isOn ? [...now, name] : now.filter((each) => each !== name)));
  const row = ({ number, title, name, sentences }) =>
    html`<li key=${number}>
      <label>
        <input
          type="checkbox"
          checked=${ticked.includes(name)}
          onChange=${({ target }) => tick(name, target.checked)}
        />
        <span>
          <span class="name">[${number}] ${title}</span>
          <span class="hint">${[name !== title && name, t("sources.cited", { n: sentences })].filter(Boolean).join(" · ")}</span>
        </span>
      </label>
    </li>`;
  const listed = (key, names) =>
    names.length > 0 && html`<p class="hint">${t(key, { names: names.join(t("list.separator")) })}</p>`;

  return html`<${Dialog}
    class="changing"
    title=${t("sourcing.title")}
    confirm=${t("sourcing.confirm")}
    act=${act}
    deliberate
    onClose=${onClose}
  >
    <p class="quiet">${t("sourcing.text")}</p>
    <${BuildsOn} seen=${seen} />
    <${FileDrop} class="adding" onFiles=${add}>
      <${FileButton} onFiles=${add}>${t("sourcing.files")}<//>
      <span class="hint">${t("sourcing.files.text")}</span>
      <${FileChips} files=${files} onRemove=${(file) => setFiles((now) => now.filter((each) => each !== file))} />
    <//>
    <${Field} label=${t("sourcing.urls")}>
      <${TextArea} rows="1" placeholder="https://" value=${urls} onChange=${setUrls} />
    <//>
    <${Loaded} of=${sources}>
      ${({ cited, added, excluded }) =>
        html`<fieldset>
          <legend class="label">${t("sourcing.exclude")}</legend>
          <ul>
            ${cited.map(row)}
          </ul>
          ${listed("sourcing.added", added)} ${listed("sourcing.excluded", excluded)}
        </fieldset>`}
    <//>
  <//>`;
}
