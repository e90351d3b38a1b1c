// The table itself: an ARIA grid that draws only the rows in view.

import { classes, Component, html, Icon, language, t, useLayoutEffect, useRef, useState } from "../ui.js";
import { cellText, headingOf, isCorrected } from "./cells.js";

const ROW_HEIGHT = 52; // As in grids.css.
const SPARE_ROWS = 6;
const WIDTHS = { text: 200, list: 260, number: 140, date: 130, "yes/no": 120 };
export const HEADER = ""; // Stands for a row's id where the header is meant.

const cellId = (row, place) => `cell-${row}-${place + 1}`;
const within = (value, lowest, highest) => Math.max(lowest, Math.min(value, highest));

/**
 * `active` is {row, place}: a row's id and a column's place, which is -1 for the names.
 * `onOpen(byKeyboard)` asks for its evidence, and `onCorrect` for the form that corrects it.
 */
export function Sheet({ grid, rows, order, active, sheetRef, onActive, onOpen, onCorrect, onSort }) {
  const [view, setView] = useState({ first: 0, count: 20 });
  const { columns } = grid;
  const found = rows.findIndex((row) => row.id === active.row);
  const at = { index: found, place: Math.min(active.place, columns.length - 1) };
  const activeId = cellId(found < 0 ? HEADER : active.row, at.place);

  function measure() {
    const { scrollTop, clientHeight } = sheetRef.current;
    const [first, count] = [Math.floor(scrollTop / ROW_HEIGHT), Math.ceil(clientHeight / ROW_HEIGHT)];
    setView((old) => (old.first === first && old.count === count ? old : { first, count }));
  }
  useLayoutEffect(() => {
    const sizes = new ResizeObserver(measure);
    sizes.observe(sheetRef.current);
    return () => sizes.disconnect();
  }, []);

  const wasMoved = useRef(false);
  useLayoutEffect(() => {
    if (wasMoved.current) reveal(sheetRef.current, document.getElementById(activeId), at);
    wasMoved.current = false;
  });

  function moveTo(index, place) {
    wasMoved.current = true;
    const row = rows[within(index, -1, rows.length - 1)]?.id ?? HEADER;
    onActive({ row, place: within(place, -1, columns.length - 1) });
  }

  function press(event) {
    const { index, place } = at;
    const [isFar, page] = [event.ctrlKey || event.metaKey, Math.max(1, view.count - 2)];
    const step = isFar ? Infinity : 1;
    const choose = () => (index < 0 ? onSort(place) : onOpen(true));
    const correct = () => index >= 0 && place >= 0 && onCorrect();
    const act = {
      ArrowUp: () => moveTo(index - step, place),
      ArrowDown: () => moveTo(index + step, place),
      ArrowLeft: () => moveTo(index, place - step),
      ArrowRight: () => moveTo(index, place + step),
      PageUp: () => moveTo(Math.max(Math.min(index, 0), index - page), place),
      PageDown: () => moveTo(index + page, place),
      Home: () => moveTo(isFar ? 0 : index, -1),
      End: () => moveTo(isFar ? Infinity : index, Infinity),
      Enter: choose,
      " ": choose,
      F2: correct,
    }[event.key];
    if (!act || event.altKey) return;
    event.preventDefault();
    act();
  }

  function click({ target }) {
    const cell = target.closest("[aria-colindex]");
    if (!cell) return;
    const [index, place] = [cell.parentElement.ariaRowIndex - 2, cell.ariaColIndex - 2];
    moveTo(index, place);
    if (index < 0) onSort(place);
    else onOpen(false);
  }

  const heading = (column, place) => {
    const direction = order?.place === place && (order.isDescending ? "descending" : "ascending");
    return html`<div
      role="columnheader"
      id=${cellId(HEADER, place)}
      class=${classes(column.type === "number" && "number", found < 0 && at.place === place && "active")}
      aria-colindex=${place + 2}
      aria-sort=${direction || "none"}
      title=${column.question}
    >
      <span>${headingOf(column)}</span>
      ${direction && html`<${Icon} name=${order.isDescending ? "down" : "up"} />`}
    </div>`;
  };

  // The active row is drawn even when it is out of view, so that a screen reader keeps its place.
  const first = within(view.first, 0, Math.max(0, rows.length - view.count)) - SPARE_ROWS;
  const near = Array.from({ length: view.count + 2 * SPARE_ROWS }, (_, n) => first + n);
  const drawn = [...new Set([...near, found])].filter((index) => rows[index]).sort((a, b) => a - b);
  const widths = columns.map(({ type }) => WIDTHS[type]);
  const sizes = {
    "--columns": widths.map((width) => `minmax(${width}px, ${width}fr)`).join(" "),
    "--width": `${widths.reduce((sum, width) => sum + width, 0)}px`,
  };
  return html`
    <div
      class="sheet"
      role="grid"
      tabindex="0"
      ref=${sheetRef}
      style=${sizes}
      aria-label=${t("grid.label")}
      aria-describedby="sheet-keys"
      aria-rowcount=${rows.length + 1}
      aria-colcount=${columns.length + 1}
      aria-activedescendant=${activeId}
      onScroll=${measure}
      onKeyDown=${press}
      onClick=${click}
    >
      <div role="row" class="headings" aria-rowindex="1">
        ${heading({ name: t(`grid.${grid.rows_are}`) }, -1)}${columns.map(heading)}
      </div>
      <div role="rowgroup" style=${{ height: `${rows.length * ROW_HEIGHT}px` }}>
        ${drawn.map(
          (index) => html`<${Row}
            key=${rows[index].id}
            row=${rows[index]}
            place=${index === found ? at.place : null}
            ...${{ index, columns, language }}
          />`,
        )}
      </div>
    </div>
  `;
}

/** Scrolls a cell out from under the header and the names, which stay in place. */
function reveal(sheet, cell, { index, place }) {
  if (index >= 0) {
    const top = index * ROW_HEIGHT;
    const room = sheet.clientHeight - sheet.firstElementChild.offsetHeight;
    sheet.scrollTop = within(sheet.scrollTop, top + ROW_HEIGHT - room, top);
  }
  const names = cell.parentElement.firstElementChild.offsetWidth;
  const [least, most] = [cell.offsetLeft + cell.offsetWidth - sheet.clientWidth, cell.offsetLeft - names];
  sheet.scrollLeft = place < 0 ? 0 : within(sheet.scrollLeft, Math.min(least, most), most);
}

class Row extends Component {
  shouldComponentUpdate(next) {
    return Object.keys(next).some((name) => next[name] !== this.props[name]);
  }

  render({ row, index, columns, place: active }) {
    const common = (place) => ({
      id: cellId(row.id, place),
      "aria-colindex": place + 2,
      "aria-selected": place === active,
    });
    const drawn = (cell, place) => html`<div
      role="gridcell"
      ...${common(place)}
      class=${classes(
        cell.status,
        columns[place].type === "number" && "number",
        isCorrected(cell) && "corrected",
        place === active && "active",
      )}
    >
      <span>${cellText(cell)}</span>
      ${isCorrected(cell) && html`<i role="img" aria-label=${t("grid.corrected")}><${Icon} name="pen" /></i>`}
    </div>`;
    return html`
      <div role="row" aria-rowindex=${index + 2} style=${{ top: `${index * ROW_HEIGHT}px` }}>
        <div role="rowheader" ...${common(-1)} class=${classes(active === -1 && "active")} title=${row.name}>
          <span>${row.name}</span>
          ${row.note && html`<i role="img" aria-label=${t("grid.row.note")}><${Icon} name="alert" /></i>`}
        </div>
        ${row.cells.map(drawn)}
      </div>
    `;
  }
}
