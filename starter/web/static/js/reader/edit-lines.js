// The lines of a report that is being edited, set as the paragraphs and tables that they are.

import { classes, html, t } from "../ui.js";

const HEADINGS = { title: "h1", section: "h2", heading: "h3", block: "pre" };
const WORST_FIRST = ["unsupported", "unchecked", "doubted", "disputed", "assumed"];

export const isUnchecked = (line) =>
  line.is_edited && line.verdicts.some((each) => each.awaits_check);

export const needsALook = (line) =>
  line.rival_of || line.verdicts.some((v) => v.status === "unsupported" || v.evidence_changed);

export const isInTable = ({ kind }) => kind === "row" || kind === "header";

/** The lines, grouped by paragraph, list item or table. */
export const blocksOf = (lines) => [...Map.groupBy(lines, (line) => line.block).values()];

/** The change that moves a line one place up (-1) or down (1), or null if it cannot go there. */
export function moveOf(lines, line, by) {
  const isNeighbour = {
    title: () => false,
    section: (other) => other.kind === "section",
    header: (other) => other.block !== line.block && other.kind !== "title",
    row: (other) => other.block === line.block && other.kind === "row",
  }[line.kind];
  const onward = by < 0 ? lines.slice(0, lines.indexOf(line)).reverse() : lines.slice(lines.indexOf(line) + 1);
  const to = onward.find(isNeighbour ?? (() => true));
  const isAtTheTop = by < 0 && line.kind !== "section" && lines.indexOf(to) <= 1 && to?.kind !== "sentence";
  if (!to || isAtTheTop) return null;
  return { action: "move", line: line.id, to: to.id, side: by < 0 ? "before" : "after" };
}

function Status({ line, isChecking }) {
  const statuses = line.verdicts.map(({ status }) => status);
  const status = WORST_FIRST.find((each) => statuses.includes(each)) ?? statuses[0];
  if (!line.is_edited || !status) return null;
  const isUnderWay = isChecking && isUnchecked(line);
  const badge = (look, name) => html` <span class="badge ${look}">${t(`edit.status.${name}`)}</span>`;
  return html`${isUnderWay ? badge("pending", "checking") : badge(status, status)}
  ${line.verdicts.some((each) => each.evidence_changed) && badge("changed", "changed")}`;
}

/** The lines are one stop for Tab. */
export function Block({ lines, chosen, drafts, isChecking, onOpen }) {
  const properties = (line) => ({
    key: line.id,
    class: classes("line", line.author, line.id === chosen && "chosen"),
    "data-line": line.id,
    tabindex: line.id === chosen ? 0 : -1,
    onClick: () => getSelection().isCollapsed && onOpen(line.id),
  });
  const marks = (line) => html`<${Status} line=${line} isChecking=${isChecking} />
    ${(drafts[`change ${line.id}`] || drafts[`add ${line.id}`]) &&
    html` <span class="badge changed">${t("edit.status.unsaved")}</span>`}`;
  const [first] = lines;

  if (isInTable(first)) {
    const row = (line, Cell = line.kind === "header" ? "th" : "td") =>
      html`<tr ...${properties(line)}>
        ${line.cells.map((cell, n) => html`<${Cell}>${cell}${n === line.cells.length - 1 && marks(line)}<//>`)}
      </tr>`;
    return html`<div class="table">
      <table style=${{ "--columns": first.cells.length }}><tbody>${lines.map((line) => row(line))}</tbody></table>
    </div>`;
  }
  const words = (line) => line.cells[0] || html`<span class="hint">${t("edit.no_heading")}</span>`;
  const sentence = (line) =>
    html`<span role="button" ...${properties(line)}>${words(line)}${marks(line)}</span>${" "}`;
  return html`<${HEADINGS[first.kind] ?? "p"} class=${first.depth ? "item" : null} style=${{ "--depth": first.depth }}>
    ${lines.map(sentence)}
  <//>`;
}
