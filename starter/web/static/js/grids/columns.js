// The fields in which columns are written, for a new grid and for one that exists.

import { Button, Dialog, html, IconButton, Input, Select, t, useDraft, useLayoutEffect, useRef } from "../ui.js";

const TYPES = ["text", "number", "date", "yes/no", "list"];
export const BLANK_COLUMN = { name: "", question: "", type: "text" };

/** Those that say anything. A column with only a name asks for that. */
export const writtenColumns = (columns) =>
  columns
    .map(({ name, question, type }) => ({ name: name.trim(), question: question.trim() || name.trim(), type }))
    .filter(({ question }) => question);

export function ColumnFields({ columns, onChange }) {
  const [list, isAdding] = [useRef(), useRef(false)];
  useLayoutEffect(() => {
    if (isAdding.current) list.current.lastElementChild.querySelector("input").focus();
    isAdding.current = false;
  });

  function add() {
    isAdding.current = true;
    onChange([...columns, BLANK_COLUMN]);
  }

  function line(column, place) {
    const field = (name) => ({
      value: column[name],
      "aria-label": t(`grid.column.${name}`, { n: place + 1 }),
      onChange: (value) => onChange(columns.with(place, { ...column, [name]: value })),
    });
    const hint = (name) => t(`grid.column.${name}.hint`);
    return html`<li>
      <${Input} ...${field("name")} placeholder=${hint("name")} required=${Boolean(column.question.trim())} />
      <${Input} ...${field("question")} placeholder=${hint("question")} />
      <${Select} ...${field("type")} options=${TYPES.map((type) => [type, t(`grid.type.${type}`)])} />
      <${IconButton}
        icon="close"
        label=${t("grid.column.remove", { n: place + 1 })}
        onClick=${() => onChange(columns.toSpliced(place, 1))}
      />
    </li>`;
  }
  return html`
    <ul class="column-fields" ref=${list}>${columns.map(line)}</ul>
    <${Button} icon="plus" onClick=${add}>${t("grid.column.add")}<//>
  `;
}

/** `save` gets the whole new list. */
export function ColumnsDialog({ id, columns, confirm, save, onClose }) {
  const basis = JSON.stringify(writtenColumns(columns));
  const [draft, setDraft, forget] = useDraft(`run.${id}.columns`, {});
  // A draft of other columns would undo whatever has changed them since.
  const written = draft.basis === basis ? draft.columns : columns;
  const act = () => save(writtenColumns(written)).then(forget);
  return html`
    <${Dialog} class="columns-dialog" title=${t("grid.columns")} deliberate ...${{ confirm, act, onClose }}>
      <p class="quiet">${t("grid.columns.text")}</p>
      <${ColumnFields} columns=${written} onChange=${(changed) => setDraft({ basis, columns: changed })} />
    <//>
  `;
}
