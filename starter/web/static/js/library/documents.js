// Adds, lists and removes a library's documents.

import {
  Badge,
  Button,
  Detail,
  Dialog,
  Empty,
  Facts,
  FileButton,
  FileDrop,
  get,
  html,
  Icon,
  IconButton,
  knows,
  language,
  note,
  Notice,
  post,
  remove,
  Rows,
  runPlace,
  say,
  SearchBox,
  t,
  useEffect,
  usePages,
  useState,
} from "../ui.js";
import { dismiss, enqueue, sendAgain, useQueue } from "./queue.js";

const POLL_MILLISECONDS = 1500;

export function Documents({ project, name, onChange }) {
  const [batches, sentCount] = useQueue(project);
  const [removing, setRemoving] = useState(null);
  const list = usePages(
    (cursor, signal) => get("library", { project, name, cursor }, signal),
    [project, name],
  );
  const { items = [], embedding_problem, largest_file } = list.data ?? {};
  const reading = items.filter(({ state }) => state === "pending").length;
  const isWorking = reading > 0 || batches.some(({ state }) => state === "sending");

  useEffect(() => {
    const timer = isWorking && !list.busy && setTimeout(list.reload, POLL_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [isWorking, list.busy]);
  useEffect(() => void (list.data && list.reload()), [sentCount]);
  useEffect(() => void (list.data && onChange()), [sentCount, reading]);

  const add = (files) => enqueue(project, files, largest_file);
  const changed = () => list.reload().then(onChange);
  async function askToRemove(stored) {
    const runs = await get("library/runs", { project, document: stored.path });
    setRemoving({ stored, runs });
  }
  const row = (stored) =>
    html`<${Document} key=${stored.id} stored=${stored} onRemove=${() => askToRemove(stored)} />`;
  const empty = name
    ? html`<${Empty} icon="search" title=${t("library.unnamed", { name })} />`
    : !batches.length &&
      html`<${Empty} icon="file" title=${t("library.none")} text=${t("library.none.text")} />`;
  const embed = () => post("library/vectors", {}, { query: { project } }).finally(changed);

  return html`<${FileDrop} onFiles=${add}>
    <div class="dropzone">
      <${Icon} name="upload" />
      <p>${t("library.drop")}</p>
      <${FileButton} onFiles=${add}>${t("library.add")}<//>
    </div>
    ${batches.length > 0 &&
    html`<ul class="rows queue" aria-live="polite">
      ${batches.map((batch) => html`<${Batch} key=${batch.key} batch=${batch} />`)}
    </ul>`}
    ${embedding_problem &&
    html`<${Notice} kind="warn" class="remedy">
      <div><p>${t("library.no_vectors")}</p><p class="cause">${embedding_problem}</p></div>
      <${Button} onClick=${embed}>${t("retry")}<//>
    <//>`}
    ${(items.length > 0 || name) &&
    html`<div class="filters">
      <${SearchBox} label=${t("library.filter")} value=${name} onChange=${(name) => note({ name })} />
    </div>`}
    <${Rows} of=${list} row=${row} empty=${empty} />
    ${removing &&
    html`<${Removal} ...${removing} project=${project} onDone=${changed} onClose=${() => setRemoving(null)} />`}
  <//>`;
}

function Batch({ batch }) {
  const { files, state, error } = batch;
  const name =
    files.length > 1 ? t("library.batch", { name: files[0].name, n: files.length - 1 }) : files[0].name;
  const again = (ifExists, label) =>
    html`<${Button} onClick=${() => sendAgain(batch, ifExists)}>${label}<//>`;
  const [first, second] = error?.values.reasons ?? [];
  const why = first && !second ? say(first.values.why) : error?.message;
  const mayPass = state === "refused" && ![400, 413].includes(error.status);
  return html`<li class="row">
    <${Icon} name="file" />
    <div class="what">
      <p class="name">${name}</p>
      ${error && html`<p class="why">${why}</p><${Detail} text=${error.detail} />`}
      ${state === "taken" &&
      html`<div class="tools">
        ${again("keep_both", t("library.keep_both"))}${again("replace", t("library.replace"))}
      </div>`}
      ${mayPass && html`<div class="tools">${again(undefined, t("retry"))}</div>`}
    </div>
    <${Badge} group="upload" name=${state} />
    ${state !== "sending" &&
    html`<${IconButton} icon="close" label=${t("library.withdraw", { name })} onClick=${() => dismiss(batch)} />`}
  </li>`;
}

const originOf = ({ path }) => (path.startsWith("/") ? path : t("library.uploaded"));

function Document({ stored, onRemove }) {
  const size = stored.state === "indexed" && t("library.passages", { n: stored.passages });
  const why = say(stored.said);
  // A reader's note on a file is in English, so another language's page folds it away.
  const isForeign = language !== "en" && !knows(stored.said);
  return html`<li class="row">
    <${Icon} name="file" />
    <div class="what">
      <p class="name">${stored.name}</p>
      <${Facts} parts=${[originOf(stored), size]} />
      ${stored.is_outdated && html`<p class="why">${t("library.outdated")}</p>`}
      ${why && (isForeign ? html`<${Detail} text=${why} />` : html`<p class="why">${why}</p>`)}
    </div>
    <${Badge} group="document" name=${stored.lacks_vectors ? "keywords" : stored.state} />
    <${IconButton} icon="bin" label=${t("remove.named", { name: stored.name })} onClick=${onRemove} />
  </li>`;
}

function Removal({ project, stored, runs, onDone, onClose }) {
  const act = () => remove("library", { project, document: stored.path }).then(onDone);
  const link = (id) => html`<li><a href=${runPlace(id)} target="_blank">${id}</a></li>`;
  return html`<${Dialog}
    title=${t("remove.named", { name: stored.name })}
    confirm=${t("remove")}
    danger
    act=${act}
    onClose=${onClose}
  >
    <${Facts} parts=${[originOf(stored)]} />
    <p>${t("library.remove")}</p>
    ${runs.length > 0 && html`<p>${t("library.remove.runs")}</p><ul>${runs.map(link)}</ul>`}
  <//>`;
}
