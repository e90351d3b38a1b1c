// Cells as words, and the order and choice of rows.

import { language, number, t } from "../ui.js";

export const STATUSES = ["found", "not_stated", "disputed", "unread", "pending"];

export function valueText(value) {
  if (value == null) return "";
  if (typeof value === "boolean") return t(value ? "grid.yes" : "grid.no");
  if (typeof value !== "number") return Array.isArray(value) ? value.join("; ") : value;
  const mayBeYear = Number.isInteger(value) && value >= 1000 && value < 2200;
  return value.toLocaleString(language, { maximumFractionDigits: 12, useGrouping: !mayBeYear });
}

export const cellText = (cell) => valueText(cell.value) || t(`grid.${cell.status}`);

export const headingOf = ({ name, unit }) => (unit ? t("grid.unit", { name, unit }) : name);

export const isCorrected = (cell) => cell.author === "user";

export function tally(rows, place) {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0]));
  for (const row of rows) counts[row.cells[place].status] += 1;
  const told = (status) => t("grid.tally", { status: t(`grid.${status}`), count: number(counts[status]) });
  return STATUSES.filter((status) => counts[status]).map(told);
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const foldedRows = new WeakMap(); // A row that changes is another object.

function textsOf(row) {
  if (foldedRows.get(row)?.language !== language) {
    const spellings = ({ value }) => `${valueText(value)} ${typeof value === "number" ? value : ""}`;
    foldedRows.set(row, { language, texts: [row.name, ...row.cells.map(spellings)].map(folded) });
  }
  return foldedRows.get(row).texts;
}

/** `place` is the column to look in, or -1 for all. `show` is a status, or "corrected". */
export function filtered(rows, { text, place, show }) {
  const wanted = folded(text);
  const isShown = (cell) => (show === "corrected" ? isCorrected(cell) : cell.status === show);
  return rows.filter((row) => {
    if (show && !(place < 0 ? row.cells : [row.cells[place]]).some(isShown)) return false;
    if (!wanted) return true;
    return (place < 0 ? textsOf(row) : [textsOf(row)[place + 1]]).some((each) => each.includes(wanted));
  });
}

/** By the column at `place`, or by name for -1. Cells with no value come last either way. */
export function sorted(rows, place, isDescending) {
  const { compare } = new Intl.Collator(language, { numeric: true });
  const keyed = rows.map((row) => {
    const value = place < 0 ? row.name : row.cells[place].value;
    const rank = value == null ? 2 : typeof value === "number" ? 0 : 1;
    return { row, rank, key: rank ? valueText(value) : value };
  });
  const order = (a, b) => (a.rank ? compare(a.key, b.key) : a.key - b.key);
  keyed.sort((a, b) => a.rank - b.rank || (isDescending ? order(b, a) : order(a, b)));
  return keyed.map(({ row }) => row);
}
