// A grid: watched as it fills, sorted, filtered, checked and corrected.

import { DeleteButton } from "../run/deleting.js";
import { isOpen } from "../run/following.js";
import {
  Badge, Button, classes, confirm, dollars, download, Facts, html, Loaded, Menu, note, Notice, post, projectName, put,
  runPath, SearchBox, Select, t, useLayoutEffect, useMemo, useRef, useState, useTitle, language,
} from "../ui.js";
import { filtered, sorted, STATUSES } from "./cells.js";
import { ColumnsDialog } from "./columns.js";
import { useGrid } from "./live.js";
import { CellPane } from "./pane.js";
import { gridPath } from "./places.js";
import { RowsDialog } from "./rows.js";
import { HEADER, Sheet } from "./sheet.js";
import { Standing } from "./standing.js";

const FORMATS = ["xlsx", "csv", "html", "json"];
const BY_NAME = ":"; // In the address, it stands for the rows' names. No column can be called so.

export function GridScreen({ id, query }) {
  const live = useGrid(id);
  const show = (data) => html`<${Opened} ...${{ id, query, ...data }} outage=${live.outage} onChanged=${live.reload} />`;
  return live.data ? show(live.data) : html`<div class="page"><${Loaded} of=${live}>${show}<//></div>`;
}

function Opened({ id, query, run, progress, grid, outage, onChanged }) {
  const [dialog, setDialog] = useState(null);
  const title = grid.question || grid.columns.map(({ name }) => name).join(t("list.comma")) || id;
  useTitle(title);
  const isAsking = run.status === "awaiting_approval";

  async function saveColumns(columns) {
    await (isAsking ? post(gridPath(id, "/approve"), { columns }) : put(gridPath(id, "/columns"), { columns }));
    await onChanged();
  }
  const facts = [
    t("grid.size", { n: grid.rows.length }),
    projectName(run.project),
    !grid.of_report && dollars(run.usage.cost_usd),
  ];
  const onClose = () => setDialog(null);
  return html`
    <div class="grid-screen ${run.status}">
      <header>
        <div>
          <h1 title=${title}>${title}</h1>
          <div class="kicker"><${Badge} group="status" name=${run.status} /><${Facts} parts=${facts} /></div>
        </div>
        <${Actions} ...${{ id, run, grid, setDialog, onChanged }} />
      </header>
      ${outage && html`<${Notice} kind="warn">${outage.message}<//>`}
      <${Standing} ...${{ id, run, progress, grid, onChanged }} onColumns=${() => setDialog("columns")} />
      ${grid.columns.length > 0 && html`<${Workspace} ...${{ id, query, grid, onChanged }} />`}
      ${dialog === "columns" &&
      html`<${ColumnsDialog}
        ...${{ id, onClose }}
        columns=${grid.columns}
        confirm=${t(isAsking ? "grid.approve" : "grid.fill")}
        save=${saveColumns}
      />`}
      ${dialog === "rows" && html`<${RowsDialog} ...${{ id, onClose }} rowsAre=${grid.rows_are} onAdded=${onChanged} />`}
    </div>
  `;
}

function Actions({ id, run, grid, setDialog, onChanged }) {
  const isUnderWay = isOpen(run);
  const file = (format) => html`
    <${Button} onClick=${() => download(gridPath(id, `/grid.${format}`))}>${t(`grid.format.${format}`)}<//>
  `;
  const isOfLibrary = grid.of_library && grid.rows_are === "documents";
  const question = { title: t("cancel.title"), text: t("cancel.text"), confirm: t("cancel"), danger: true };
  const cancel = () => confirm({ ...question, act: () => post(runPath(id, "/cancel")).then(onChanged) });
  const update = () => post("grids", { id }).then(onChanged);
  return html`<div class="tools">
    <span class="spacer" />
    ${!grid.of_report && !isUnderWay &&
    html`<${Button} icon="pen" onClick=${() => setDialog("columns")}>${t("grid.columns")}<//>
      ${!isOfLibrary && html`<${Button} icon="plus" onClick=${() => setDialog("rows")}>${t("grid.rows.add")}<//>`}`}
    ${!grid.of_report && isUnderWay && html`<${Button} icon="close" onClick=${cancel}>${t("cancel")}<//>`}
    <${Menu} icon="download" label=${t("grid.download")}>
      ${FORMATS.map(file)}
      <hr />
      <${Button} onClick=${() => download(gridPath(id, "/grid.zip"))}>${t("original.zip")}<//>
      <${Button} onClick=${() => download(gridPath(id, "/grid.zip"), { originals: true })}>
        ${t("original.zipWhole")}
      <//>
    <//>
    ${!grid.of_report && !isUnderWay &&
    html`<${Menu} icon="more" label=${t("grid.more")}>
      ${run.status === "partial" && html`<${Button} icon="again" onClick=${update}>${t("grid.again")}<//>`}
      ${isOfLibrary && html`<${Button} icon="books" onClick=${update}>${t("grid.update")}<//>`}
      <${DeleteButton} id=${id} />
    <//>`}
  </div>`;
}

function Workspace({ id, query, grid, onChanged }) {
  const [active, setActive] = useState({ row: HEADER, place: -1 });
  const [pane, setPane] = useState(null); // "evidence" or "correction".
  const [sheetRef, paneRef, focusNext] = [useRef(), useRef(), useRef()];
  useLayoutEffect(() => {
    focusNext.current?.current?.focus({ preventScroll: true });
    focusNext.current = null;
  });

  const placeOf = (name) => grid.columns.findIndex((column) => column.name === name);
  const { q: text = "", show = "", sort } = query;
  const place = placeOf(query.in);
  const isSorted = sort === BY_NAME || placeOf(sort) >= 0;
  const order = isSorted ? { place: placeOf(sort), isDescending: Boolean(query.down) } : null;
  const rows = useMemo(() => {
    const kept = filtered(grid.rows, { text, place, show });
    return order ? sorted(kept, order.place, order.isDescending) : kept;
  }, [grid.rows, text, place, show, order?.place, order?.isDescending, language]);

  function onSort(chosen) {
    const name = grid.columns[chosen]?.name ?? BY_NAME;
    if (name !== sort) note({ sort: name, down: null });
    else note(query.down ? { sort: null, down: null } : { down: 1 });
  }

  function setView(view, focus) {
    focusNext.current = focus;
    if (view === pane) focus?.current?.focus({ preventScroll: true });
    setPane(view);
  }

  function press(event) {
    if (event.key !== "Escape" || !pane || event.target.closest("dialog")) return;
    setView(event.target === sheetRef.current ? null : "evidence", sheetRef);
  }

  function onActive(cell) {
    setActive(cell);
    setPane((view) => view && "evidence");
  }

  // A row that a correction has filtered out keeps its evidence open.
  const row = pane && grid.rows.find((each) => each.id === active.row);
  const columns = [["", t("grid.filter.all_columns")], ...grid.columns.map(({ name }) => [name, name])];
  const shown = [["", t("grid.filter.all_cells")], ...[...STATUSES, "corrected"].map((each) => [each, t(`grid.${each}`)])];
  return html`
    <div class="filters">
      <${SearchBox} label=${t("grid.filter")} value=${text} onChange=${(q) => note({ q })} />
      <${Select} aria-label=${t("grid.filter.column")} options=${columns} value=${place < 0 ? "" : query.in} onChange=${(name) => note({ in: name })} />
      <${Select} aria-label=${t("grid.filter.status")} options=${shown} value=${show} onChange=${(status) => note({ show: status })} />
      <span class="hint" role="status">${(text || show) && t("grid.matches", { shown: rows.length, n: grid.rows.length })}</span>
      <span class="hint desk" id="sheet-keys">${t("grid.keys")}</span>
    </div>
    <div class=${classes("workspace", row && "with-pane")} onKeyDown=${press}>
      <${Sheet}
        ...${{ grid, rows, order, active, sheetRef, onActive, onSort }}
        onOpen=${(byKeyboard) => setView("evidence", byKeyboard ? paneRef : null)}
        onCorrect=${() => setView("correction")}
      />
      ${row &&
      html`<${CellPane}
        ...${{ id, grid, row, paneRef, onChanged }}
        place=${Math.min(active.place, grid.columns.length - 1)}
        isCorrecting=${pane === "correction"}
        setCorrecting=${(is) => (is ? setView("correction") : setView("evidence", sheetRef))}
        onClose=${() => setView(null, sheetRef)}
      />`}
    </div>
  `;
}
