// Lists, searches and forgets memories, and adds preferences.

import {
  ago,
  confirm,
  Empty,
  Facts,
  Field,
  Form,
  get,
  Heading,
  html,
  IconButton,
  named,
  note,
  post,
  ProjectChoice,
  remove,
  Rows,
  runPlace,
  SearchBox,
  Submit,
  t,
  TextArea,
  toast,
  useDraft,
  usePages,
  useTitle,
} from "../ui.js";

export function Memory({ query: { text, project } }) {
  useTitle(t("menu.memory"));
  const list = usePages(
    (cursor, signal) => get("memory", { text, project, cursor }, signal),
    [text, project],
  );

  function added() {
    toast(t("memory.added"));
    note({ text: null }); // Or a search could hide it.
    return list.reload();
  }
  const row = (held) => html`<${Remembered} key=${held.id} held=${held} onForgotten=${list.reload} />`;
  const empty = text
    ? html`<${Empty} icon="search" title=${t("nothing")} text=${t("nothing.text")} />`
    : html`<${Empty} icon="note" title=${t("memory.none")} text=${t("memory.none.text")} />`;
  return html`<div class="page">
    <${Heading} title=${t("menu.memory")} text=${t("memory.text")} />
    <${NewPreference} project=${project} onAdded=${added} />
    <div class="filters">
      <${SearchBox} label=${t("memory.search")} value=${text} onChange=${(text) => note({ text })} />
      <${ProjectChoice} value=${project} onChange=${(project) => note({ project })} />
    </div>
    <${Rows} of=${list} row=${row} empty=${empty} />
  </div>`;
}

function NewPreference({ project, onAdded }) {
  const [text, setText] = useDraft("memory.text");

  async function add() {
    await post("memory", { text, project: project || null });
    // Only the words that were saved go. Whatever has been typed since stays.
    setText((now) => (now.startsWith(text) ? now.slice(text.length).trimStart() : now));
    await onAdded();
  }
  const scope = project ? t("memory.scope.one", { project }) : t("memory.scope.all");
  return html`<div class="card asking">
    <${Form} act=${add} actions=${html`<${Submit}>${t("memory.add")}<//>`}>
      <${Field} label=${t("memory.new")} hint=${scope}>
        <${TextArea} required placeholder=${t("memory.example")} value=${text} onChange=${setText} />
      <//>
    <//>
  </div>`;
}

function Remembered({ held, onForgotten }) {
  const act = () => remove(`memory/${encodeURIComponent(held.id)}`).then(onForgotten);
  const question = { title: t("memory.forget.title"), confirm: t("memory.forget") };
  const forget = () => confirm({ ...question, text: held.text, danger: true, act });
  const parts = [
    html`<b>${named("remembered", held.kind)}</b>`,
    named("tier", held.tier),
    held.project ?? t("projects.all"),
    held.created_at && ago(held.created_at),
    held.run_id && html`<a href=${runPlace(held.run_id)}>${t("memory.run")}</a>`,
  ];
  return html`<li class="row">
    <div class="what"><p>${held.text}</p><${Facts} parts=${parts} /></div>
    <${IconButton} icon="bin" label=${t("memory.forget")} onClick=${forget} />
  </li>`;
}
