// Lists the tables in a library's documents, and queries them.

import {
  Detail,
  Empty,
  Facts,
  Field,
  Form,
  get,
  html,
  Icon,
  IconButton,
  Loaded,
  named,
  post,
  say,
  Submit,
  t,
  Table,
  TextArea,
  useDraft,
  useLoad,
  useRef,
  useState,
} from "../ui.js";

const ROWS_SHOWN = 500;

export function Tables({ project, revision }) {
  const tables = useLoad((signal) => get("library/tables", { project }, signal), [project, revision]);
  const [sql, setSql] = useDraft(`library.${project}.sql`);
  const [result, setResult] = useState(null);
  const statement = useRef();

  async function run(given) {
    setResult(null);
    const found = await post("library/query", { sql: given }, { query: { project } });
    setResult({ ...found, revision });
  }

  function peek(name) {
    const first = `SELECT * FROM "${name}" LIMIT 20`;
    setSql(first);
    statement.current.focus();
    return run(first);
  }
  const column = ({ name, type }) =>
    html`<li>${name}<span class="hint">${named("type", type)}</span></li>`;
  const row = ({ name, source, rows, columns }) =>
    html`<li class="row" key=${name}>
      <${Icon} name="table" />
      <div class="what">
        <p class="name">${name}</p>
        <${Facts} parts=${[source, t("library.rows", { n: rows })]} />
        <ul class="chips">${columns.map(column)}</ul>
      </div>
      <${IconButton} icon="go" label=${t("library.peek", { name })} onClick=${() => peek(name)} />
    </li>`;
  const none = html`<${Empty} icon="table" title=${t("library.untabled")} text=${t("library.untabled.text")} />`;
  const some = (all) => html`
    <ul class="rows">${all.map(row)}</ul>
    <${Form} act=${() => run(sql)} actions=${html`<${Submit}>${t("library.run")}<//>`}>
      <${Field} label=${t("library.sql")} hint=${t("library.sql.text")}>
        <${TextArea} class="code" required spellcheck=${false} inputRef=${statement} value=${sql} onChange=${setSql} />
      <//>
    <//>
    ${result?.revision === revision && html`<${Result} ...${result} />`}
  `;
  return html`<${Loaded} of=${tables}>${(all) => (all.length ? some(all) : none)}<//>`;
}

function Result({ columns, rows, said }) {
  const cells = rows.slice(0, ROWS_SHOWN).map((row) => row.map((value) => `${value ?? ""}`));
  const count = t(rows.length > ROWS_SHOWN ? "library.first" : "library.rows", {
    n: rows.length,
    shown: ROWS_SHOWN,
  });
  const remark = (each) =>
    html`<p class="hint doubt">${say(each)}</p><${Detail} text=${each.values.detail} />`;
  return html`<div class="result">
    <p class="hint" role="status">${count}</p>
    ${said.map(remark)}
    <${Table} columns=${columns} rows=${cells} />
  </div>`;
}
