// A passage of a source, with the words that matter marked.

import { Button, html, t, useLayoutEffect, useRef, useState } from "../ui.js";

const CONTEXT = 140;
const SHORT_TABLE = 6;
const FIGURE = /(\d+(?:[.,]\d+)*%?)/;

const overlaps = ([start, end], spans) => spans.some(([from, to]) => from < end && start < to);

/**
 * Marks the carrying `words`, and shows `tables` as tables. At first it shows only what lies near
 * the marks. Spans count code points, as the server does. In a table the evidence is a whole row,
 * but the hit of a search (`isSearch`) is still a word.
 */
export function Passage({ text, words = [], figures = [], tables = [], place, isSearch }) {
  const [isWhole, setWhole] = useState(false);
  const element = useRef();
  useLayoutEffect(() => showMarkedCells(element.current), [text]);

  const passage = { letters: [...tidied(text)], words, figures, isSearch };
  // A first line that only repeats the passage's place is shown above it already.
  const [first] = tidied(text).split("\n");
  const isPlace = first.trim() === place && !overlaps([0, [...first].length], words);
  const pieces = [];
  let at = isPlace ? [...first].length : 0;
  for (const each of tables) {
    pieces.push(...prose(passage, withoutBars(passage, at, each.rows[0].span[0]), isWhole));
    pieces.push(table(passage, each, isWhole));
    at = each.rows.at(-1).span[1];
  }
  pieces.push(...prose(passage, [at, passage.letters.length], isWhole));
  return html`<div class="passage" ref=${element}>
    ${pieces.map((piece) => piece.view)}
    ${(isWhole || pieces.some((piece) => piece.isCut)) &&
    html`<${Button} class="link" onClick=${() => setWhole(!isWhole)}>
      ${t(isWhole ? "passage.less" : "passage.more")}
    <//>`}
  </div>`;
}

/** Scrolls each wide table sideways, to its first marked figure. */
function showMarkedCells(element) {
  const right = (each) => each.getBoundingClientRect().right;
  for (const grid of element.querySelectorAll(".grid:has(mark)")) {
    grid.scrollLeft += right(grid.querySelector("mark").parentElement) - right(grid);
  }
}

/** Joins lines that were broken only to fit a page, and blanks the marks of headings. */
const tidied = (text) =>
  text // Each letter keeps its place, so that the spans hold.
    .replace(
      /(?<=[^\n|])\n(?=\p{Ll}[^\n|]*$)|(?<=^[^\n|]{50,}[^\n|.!?:。])\n(?=[^\s|*•#-])/gmu,
      " ",
    )
    .replace(/^#{1,6}(?= )|\n(?=\n)/gm, (marks) => " ".repeat(marks.length));

const textOf = ({ letters }, span) => letters.slice(...span).join("");

/** The lines of bars just above a table's rows are its header, which the table shows. */
function withoutBars(passage, start, end) {
  const lines = textOf(passage, [start, end]).trimEnd().split("\n");
  while (lines.at(-1)?.includes("|")) lines.pop();
  return [start, start + [...lines.join("\n")].length];
}

function marked(passage, start, end) {
  const { words, figures } = passage;
  const cuts = [...new Set([start, end, ...words.flat(), ...figures.flat()])]
    .filter((cut) => start <= cut && cut <= end)
    .sort((a, b) => a - b);
  return cuts.slice(1).map((to, place) => {
    const span = [cuts[place], to];
    const text = textOf(passage, span);
    if (overlaps(span, figures)) return html`<mark class="figure">${text}</mark>`;
    return overlaps(span, words) ? html`<mark>${text}</mark>` : text;
  });
}

function prose(passage, [first, last], isWhole) {
  const { letters } = passage;
  while (first < last && /\s/.test(letters[first])) first++;
  if (first >= last) return [];
  const room = /\p{Script=Han}/u.test(textOf(passage, [first, last])) ? CONTEXT / 2 : CONTEXT;
  const marks = passage.words.filter((span) => overlaps([first, last], [span]));
  // A cut inside a word or a figure would change what the source seems to say.
  const isInside = (at) => /[!-~]{2}/.test(`${letters[at - 1] ?? ""}${letters[at] ?? ""}`);
  const windows = [];
  const around = marks.length ? marks.toSorted(([a], [b]) => a - b) : [[first, first + room]];
  for (let [start, end] of isWhole ? [[first, last]] : around) {
    start = start - first < room * 1.3 ? first : start - room;
    end = last - end < room * 1.3 ? last : end + room;
    while (start > first && isInside(start)) start--;
    while (end < last && isInside(end)) end++;
    if (start <= windows.at(-1)?.[1] + room / 3)
      windows.at(-1)[1] = Math.max(end, windows.at(-1)[1]);
    else windows.push([start, end]);
  }
  const goesOn = windows.at(-1)[1] < last;
  const shown = windows.map(([start, end]) => [
    start > first && " … ",
    marked(passage, start, end),
  ]);
  const isCut = goesOn || windows.some(([start]) => start > first);
  return [{ view: html`<blockquote>${shown}${goesOn && "\u00a0…"}</blockquote>`, isCut }];
}

/** The words that a search marks are only letters, digits and spaces, so none needs escaping. */
const anyOf = (words) => new RegExp(`(${words.toSorted((a, b) => b.length - a.length).join("|")})`);

function table(passage, { columns, rows }, isWhole) {
  const isCited = (row) => overlaps(row.span, passage.words);
  const near = (place) => rows.slice(Math.max(0, place - 1), place + 2).some(isCited);
  const shown = rows.map(
    (_, place) =>
      isWhole ||
      rows.length <= SHORT_TABLE ||
      (rows.some(isCited) ? near(place) : place < SHORT_TABLE),
  );

  function line(row, place) {
    if (!shown[place]) {
      const gap = html`<tr><td class="hint" colspan=${columns.length}>…</td></tr>`;
      return shown[place - 1] !== false && gap;
    }
    const { isSearch, words, figures } = passage;
    const own = (isSearch ? words : figures).filter((span) => overlaps(row.span, [span]));
    const wanted = own.map((span) => textOf(passage, span));
    const splitter = isSearch && own.length ? anyOf(wanted) : FIGURE;
    const mark = (part) => html`<mark class=${isSearch ? null : "figure"}>${part}</mark>`;
    const parts = (cell) =>
      cell.split(splitter).map((part) => (wanted.includes(part) ? mark(part) : part));
    return html`<tr class=${isCited(row) && !isSearch ? "cited" : null}>
      ${row.cells.map((cell) => html`<td>${parts(cell)}</td>`)}
    </tr>`;
  }
  const found = passage.isSearch ? passage.words.map((span) => textOf(passage, span)) : [];
  const heading = (name) =>
    found.some((word) => name.includes(word)) ? html`<mark>${name}</mark>` : name;
  const head = html`<tr>${columns.map((name) => html`<th>${heading(name)}</th>`)}</tr>`;
  const view = html`<div class="grid" tabindex="0">
    <table>
      <thead>${columns.some(Boolean) && head}</thead>
      <tbody>${rows.map(line)}</tbody>
    </table>
  </div>`;
  return { view, isCut: shown.includes(false) };
}
