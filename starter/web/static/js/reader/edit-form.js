// The form in which one line is changed, or another is added after it.

import { Button, Field, Form, html, IconButton, Input, Select, Submit, t, TextArea } from "../ui.js";
import { isInTable } from "./edit-lines.js";

const STANDINGS = ["fact", "analysis", "assumption", "disputed"];
const FORMS = ["alike", "paragraph", "heading", "section"];
const CUTS = { header: "edit.cut.table", section: "edit.cut.heading" };
const WALL = /(?<!\\)\|/;

const cellsOf = (line) =>
  isInTable(line)
    ? line.text.split(WALL).map((cell) => cell.trim().replaceAll("\\|", "|"))
    : [line.text];

export function LineForm(given) {
  const { line, header, isAdding, version, draft, onDraft, moves, change, onAdd, onClose } = given;
  const untouched = isAdding
    ? { version, cells: [], form: "alike", standing: "fact" }
    : { version, cells: cellsOf(line), standing: line.standing };
  const now = draft ?? untouched;
  const set = (changes) => onDraft({ ...now, ...changes });
  const setCell = (place, words) => set({ cells: Object.assign([...now.cells], { [place]: words }) });
  const isRow = isInTable(line) && (!isAdding || now.form === "alike");
  const isClaim = isAdding ? !["heading", "section"].includes(now.form) : ["sentence", "row"].includes(line.kind) && line.verdicts.length === 1;

  async function send(changes, base) {
    await change(changes, base);
    onDraft(null);
  }

  function save() {
    const cells = isRow ? line.cells.map((_, n) => now.cells[n] ?? "") : [now.cells[0] ?? ""];
    const isEmpty = !cells.join("").trim();
    if (!isEmpty && now.standing !== untouched.standing) cells.push(`${cells.pop()} [${now.standing}]`);
    const row = () => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
    const text = isEmpty ? "" : isRow ? row() : cells[0];
    const how = isAdding ? { action: "add", form: now.form } : { action: "change" };
    return send([{ ...how, line: line.id, text }], now.version);
  }

  function saveOnEnter(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  }

  function discard() {
    onDraft(null);
    onClose();
  }

  const cell = (name, place) => html`<${Field} label=${name || t("edit.column", { n: place + 1 })}>
    <${Input} value=${now.cells[place]} onChange=${(words) => setCell(place, words)} />
  <//>`;
  const choice = (name, values, label = (value) => t(`edit.${name}.${value}`)) =>
    html`<${Field} label=${t(`edit.${name}`)}>
      <${Select} options=${values.map((v) => [v, label(v)])} value=${now[name]} onChange=${(value) => set({ [name]: value })} />
    <//>`;
  const formName = (form) => t(`edit.form.${form === "alike" && isInTable(line) ? "row" : form}`);
  const mover = (way) =>
    html`<${IconButton} icon=${way} label=${t(`edit.${way}`)} disabled=${!moves[way]} onClick=${() => change([moves[way]])} />`;
  const cutter = (label, cut) => html`<${Button} icon="bin" onClick=${() => send([{ line: line.id, ...cut }])}>${t(label)}<//>`;

  const tools = html`<div class="tools">
    <${Button} icon="plus" onClick=${onAdd}>${t("edit.add")}<//>
    ${line.kind !== "title" && cutter(CUTS[line.kind] ?? "edit.cut", { action: "change", text: "" })}
    ${line.kind === "section" && cutter("edit.cut.section", { action: "cut_section" })}
    ${line.kind !== "title" && [mover("up"), mover("down")]}
  </div>`;
  const actions = html`${!isAdding && tools}
    <div class="tools">
      <${Button} onClick=${discard}>${t("edit.cancel")}<//>
      <${Submit}>${t("edit.save")}<//>
    </div>`;
  return html`<${Form} class="line-form" act=${save} actions=${actions}>
    ${isRow
      ? html`<div class="cells">${(line.kind === "header" && !isAdding ? line.cells.map(() => "") : header.cells).map(cell)}</div>`
      : html`<${TextArea}
          aria-label=${t(isAdding ? "edit.new" : "edit.text")}
          placeholder=${isAdding ? t("edit.new") : null}
          value=${now.cells[0]}
          onChange=${(words) => setCell(0, words)}
          onKeyDown=${saveOnEnter}
        />`}
    <div class="cells">${isAdding && choice("form", FORMS, formName)} ${isClaim && choice("standing", STANDINGS)}</div>
  <//>`;
}
