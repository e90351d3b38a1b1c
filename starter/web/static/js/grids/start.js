// The form that starts a grid.

import {
  dropDrafts, Field, FileButton, FileChips, fileIdentity, Form, Further, get, go, Heading, html, Input, linesOf,
  Loaded, Pane, readDraft, Select, Submit, t, Tabs, TextArea, Toggle, useDraft, useFiles, useLoad, useTitle,
  writeDraft,
} from "../ui.js";
import { BLANK_COLUMN, ColumnFields, writtenColumns } from "./columns.js";
import { gridPlace } from "./places.js";
import { FileFields, NameField, send } from "./rows.js";

const KINDS = ["files", "library", "names"];
const LISTS = ".csv,.tsv,.txt,.xlsx,.xls,.ods";

export function NewGrid() {
  useTitle(t("grid.new"));
  const usual = useLoad((signal) => Promise.all([get("defaults", {}, signal), get("projects", {}, signal)]));
  return html`
    <div class="page new-grid">
      <${Heading} title=${t("grid.new")} text=${t("grid.new.text")} />
      <${Loaded} of=${usual}>${([defaults, projects]) => html`<${Order} ...${{ defaults, projects }} />`}<//>
    </div>
  `;
}

function Order({ defaults, projects }) {
  const [draft, setDraft] = useDraft("grid.form", {});
  const [files, setFiles] = useFiles("grid.files");
  const [lists, setLists] = useFiles("grid.list");
  const usual = { kind: "files", columns: [BLANK_COLUMN], approve: true, web: defaults.web, project: defaults.project };
  const form = { ...usual, ...draft };
  const set = (name) => (value) => setDraft((old) => ({ ...old, [name]: value }));
  const field = (name) => ({ value: form[name], onChange: set(name) });

  async function act() {
    const [columns, isNamed] = [writtenColumns(form.columns), form.kind === "names"];
    const rows = isNamed && !lists.length ? linesOf(form.names) : [];
    const parts = { files: form.kind === "files" ? files : [], rows_file: isNamed ? lists : [] };
    const given = [...rows, ...parts.files, ...parts.rows_file];
    if (form.kind !== "library" && !given.length) throw new Error(t("grid.rows.none"));
    if (!columns.length && !form.question?.trim()) throw new Error(t("grid.columns.none"));
    const request = {
      question: form.question?.trim() || null,
      project: form.project?.trim() || null,
      budget: form.budget ? Number(form.budget) : null,
      web: isNamed && form.web,
      approve: form.approve,
      columns,
      rows,
    };
    const sent = JSON.stringify([request, Object.values(parts).flat().map(fileIdentity)]);
    const run = await send("grids", request, parts, { "Idempotency-Key": keyFor(sent) });
    go(gridPlace(run.run_id));
    await dropDrafts("grid.");
  }

  const known = [...new Set([...projects, form.project].filter(Boolean))];
  const pane = (name) => ({ name: `rows-${name}`, value: `rows-${form.kind}`, label: t(`grid.kind.${name}`) });
  return html`
    <${Form} act=${act} deliberate actions=${html`<${Submit}>${t("grid.start")}<//>`}>
      <section class="card">
        <h2>${t("grid.rows")}</h2>
        <${Tabs} tabs=${KINDS.map((kind) => [kind, t(`grid.kind.${kind}`)])} ...${field("kind")} />
        <${Pane} ...${pane("files")}><${FileFields} ...${{ files, setFiles }} /><//>
        <${Pane} ...${pane("library")}>
          <${Field} label=${t("grid.library")} hint=${t("grid.library.hint")}>
            <${Select} options=${known.map((name) => [name, name])} ...${field("project")} />
          <//>
        <//>
        <${Pane} ...${pane("names")}>
          ${lists.length
            ? html`<${FileChips} files=${lists} onRemove=${() => setLists([])} />`
            : html`<${NameField} names=${form.names} setNames=${set("names")} />`}
          <div class="tools">
            <${FileButton} icon="table" accept=${LISTS} multiple=${false} onFiles=${setLists}>${t("grid.names.file")}<//>
            <${Toggle} label=${t("grid.web")} checked=${form.web} onChange=${set("web")} />
          </div>
        <//>
      </section>
      <section class="card">
        <h2>${t("grid.columns")}</h2>
        <${Field} label=${t("grid.question")} hint=${t("grid.question.hint")}>
          <${TextArea} rows="2" placeholder=${t("grid.question.example")} ...${field("question")} />
        <//>
        <${ColumnFields} columns=${form.columns} onChange=${set("columns")} />
      </section>
      <${Toggle} label=${t("grid.preview")} checked=${form.approve} onChange=${set("approve")} />
      <${Further} label=${t("grid.further")}>
        <div class="fields">
          <${Field} label=${t("grid.project")}><${Input} ...${field("project")} /><//>
          <${Field} label=${t("grid.budget")}><${Input} type="number" min="0.01" step="any" ...${field("budget")} /><//>
        </div>
      <//>
    <//>
  `;
}

/** The same request has the same key, so trying again after a lost answer starts no second grid. */
function keyFor(request) {
  if (readDraft("grid.key")?.request !== request) {
    writeDraft("grid.key", { request, key: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  }
  return readDraft("grid.key").key;
}
