// What stands behind one cell, and the user's correction of it.

import { SourceCard } from "../reader/evidence.js";
import {
  Button, Facts, Field, Form, get, html, IconButton, Input, language, Loaded, Notice, put, say, Select, Submit, t,
  TextArea, useDraft, useLayoutEffect, useLoad, useRef,
} from "../ui.js";
import { cellText, headingOf, isCorrected, tally } from "./cells.js";
import { gridPath } from "./places.js";

export function CellPane({ id, grid, row, place, paneRef, isCorrecting, setCorrecting, onChanged, onClose }) {
  const column = grid.columns[place];
  return html`
    <aside class="cell-pane" tabindex="-1" ref=${paneRef} aria-label=${t("grid.evidence")}>
      <header>
        <div>
          <h2>${row.name}</h2>
          ${column && html`<p class="quiet"><b>${headingOf(column)}</b>${" "}${column.question}</p>`}
        </div>
        <${IconButton} icon="close" label=${t("close")} onClick=${onClose} />
      </header>
      ${column
        ? html`<${Cell}
            key=${`${row.id} ${column.name}`}
            ...${{ id, grid, row, place, isCorrecting, setCorrecting, onChanged }}
          />`
        : html`<${WholeRow} grid=${grid} row=${row} />`}
    </aside>
  `;
}

const WholeRow = ({ grid, row }) => html`
  ${row.note && html`<${Notice} kind="warn">${say(row.note)}<//>`}
  <dl>
    ${grid.columns.map(
      (column, place) => html`<dt class="label">${headingOf(column)}</dt><dd>${cellText(row.cells[place])}</dd>`,
    )}
  </dl>
`;

function Cell({ id, grid, row, place, isCorrecting, setCorrecting, onChanged }) {
  const [cell, column] = [row.cells[place], grid.columns[place]];
  const where = { row: row.id, column: column.name };
  const evidence = useLoad((signal) => get(gridPath(id, "/cell"), { ...where, language }, signal), [JSON.stringify(cell), language]);

  async function correct(text) {
    await put(gridPath(id, "/cell"), { ...where, text });
    await onChanged();
    setCorrecting(false);
  }
  const standing = isCorrected(cell) ? "corrected" : cell.status;
  return html`
    <p class="value ${standing}">${cellText(cell)}</p>
    <p class="hint">${t(`grid.${standing}.text`)}</p>
    ${isCorrecting
      ? html`<${Correction}
          draftKey=${`run.${id}.cell.${row.id}.${column.name}`}
          ...${{ cell, column, correct }}
          onCancel=${() => setCorrecting(false)}
        />`
      : html`<div class="tools">
          <${Button} icon="pen" onClick=${() => setCorrecting(true)}>${t("grid.correct")}<//>
          ${isCorrected(cell) && html`<${Button} icon="undo" onClick=${() => correct(null)}>${t("grid.undo")}<//>`}
        </div>`}
    <${Loaded} of=${evidence}>${(found) => html`<${Grounds} ...${found} id=${id} written=${grid.language} />`}<//>
    <h3 class="label">${t("grid.column.tally")}</h3>
    <${Facts} parts=${tally(grid.rows, place)} />
  `;
}

function Grounds({ id, cell, note, quotations, passages, sources, tables, written }) {
  const card = ({ passage, words, place }) => {
    const own = passages.find((each) => each.id === passage);
    return html`<${SourceCard}
      runId=${id}
      source=${sources.find((each) => each.id === own.source)}
      passage=${own}
      support=${{ words, figures: [], place }}
      tables=${tables[passage]}
      language=${written}
    />`;
  };
  const quoted = ({ answers, supports }) => html`
    ${quotations.length > 1 && html`<h3>${answers.join("; ")}</h3>`}${supports.map(card)}
  `;
  return html`
    ${note && html`<${Notice} kind=${cell.status === "unread" && "warn"}>${say(note)}<//>`}
    ${cell.replaced && html`<h3 class="label">${t("grid.replaced", { value: cellText(cell.replaced) })}</h3>`}
    ${quotations.map(quoted)}
  `;
}

function typed({ value }, { type, unit }) {
  if (value == null) return "";
  if (type === "yes/no") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.join("; ");
  return typeof value === "number" ? `${value} ${unit ?? ""}`.trim() : value;
}

function Correction({ draftKey, cell, column, correct, onCancel }) {
  const [text, setText, forget] = useDraft(draftKey, typed(cell, column));
  const holder = useRef();
  useLayoutEffect(() => {
    const field = holder.current.querySelector("input, textarea, select");
    field.focus();
    field.select?.();
  }, []);

  const field = { value: text, onChange: setText };
  const answers = [["", t("grid.not_stated")], ["yes", t("grid.yes")], ["no", t("grid.no")]];
  const actions = html`
    <${Button} onClick=${() => (forget(), onCancel())}>${t("dismiss")}<//>
    <${Submit}>${t("grid.save")}<//>
  `;
  return html`
    <div class="correction" ref=${holder}>
      <${Form} act=${() => correct(text).then(forget)} actions=${actions}>
        <${Field} label=${t("grid.value")} hint=${t(`grid.hint.${column.type}`)}>
          ${column.type === "yes/no"
            ? html`<${Select} ...${field} options=${answers} />`
            : html`<${column.type === "list" ? TextArea : Input} ...${field} />`}
        <//>
      <//>
    </div>
  `;
}
