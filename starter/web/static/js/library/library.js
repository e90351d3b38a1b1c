// A project's library: its documents, a search of their passages, and their tables.

import {
  Field,
  get,
  go,
  Heading,
  html,
  Loaded,
  note,
  Pane,
  t,
  Tabs,
  useLoad,
  useState,
  useTitle,
  withQuery,
} from "../ui.js";
import { Documents } from "./documents.js";
import { Search } from "./search.js";
import { Tables } from "./tables.js";

const TABS = ["documents", "search", "tables"];

export function Library({ query }) {
  useTitle(t("menu.library"));
  const known = useLoad((signal) =>
    Promise.all([get("defaults", {}, signal), get("projects", {}, signal)]),
  );
  function shelves([defaults, projects]) {
    const project = query.project || defaults.project;
    return html`
      <${Heading} title=${t("menu.library")} text=${t("library.text")}>
        <${ProjectField} project=${project} projects=${projects} />
      <//>
      <${Contents} key=${project} project=${project} query=${query} />
    `;
  }
  return html`<div class="page"><${Loaded} of=${known}>${shelves}<//></div>`;
}

/** Typing a new name opens that project's empty library. */
function ProjectField({ project, projects }) {
  const [typed, setTyped] = useState(null);
  function open({ target }) {
    setTyped(null);
    go(withQuery("#/library", { project: target.value.trim() }));
  }
  return html`<${Field} label=${t("option.project")}>
    <input
      list="projects"
      value=${typed ?? project}
      onInput=${({ target }) => setTyped(target.value)}
      onChange=${open}
    />
    <datalist id="projects">${projects.map((name) => html`<option value=${name} />`)}</datalist>
  <//>`;
}

function Contents({ project, query }) {
  // It rises whenever the documents change, so that no tab shows what has been removed.
  const [revision, setRevision] = useState(0);
  const tab = TABS.includes(query.tab) ? query.tab : query.text ? "search" : "documents";
  const pane = (name, content) =>
    html`<${Pane} name=${name} value=${tab} label=${t(`library.${name}`)}>${content}<//>`;
  const onChange = () => setRevision((number) => number + 1);
  return html`
    <${Tabs}
      tabs=${TABS.map((name) => [name, t(`library.${name}`)])}
      value=${tab}
      onChange=${(name) => note({ tab: name })}
    />
    ${pane("documents", html`<${Documents} ...${{ project, onChange }} name=${query.name} />`)}
    ${pane("search", html`<${Search} ...${{ project, revision }} text=${query.text} />`)}
    ${pane("tables", html`<${Tables} ...${{ project, revision }} />`)}
  `;
}
