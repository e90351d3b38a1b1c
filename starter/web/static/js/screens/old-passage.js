import { fill, h } from "../dom.js";
import { button } from "../forms.js";
import { t } from "../words.js";

const CONTEXT = 140;
const SHORT_TABLE = 6;

const overlaps = ([start, end], spans) => spans.some(([from, to]) => from < end && start < to);

/**
 * A passage with its carrying `words` marked, and its `tables` as tables. At first it shows only
 * what lies near the marks. Spans count code points, as the server does.
 */
export function passageView(text, { words = [], figures = [], tables = [], place } = {}) {
  const passage = { letters: [...tidied(text)], words, figures };
  const element = h(".passage");
  // A first line that only repeats the passage's place is shown above it already.
  const [first] = tidied(text).split("\n");
  const isPlace = first.trim() === place && !overlaps([0, [...first].length], words);
  const start = isPlace ? [...first].length : 0;

  function show(isWhole) {
    const pieces = [];
    let at = start;
    for (const each of tables) {
      pieces.push(...prose(passage, withoutBars(passage, at, each.rows[0].span[0]), isWhole));
      pieces.push(table(passage, each, isWhole));
      at = each.rows.at(-1).span[1];
    }
    pieces.push(...prose(passage, [at, passage.letters.length], isWhole));
    const more = button(".link", t(isWhole ? "passage.less" : "passage.more"), () => {
      show(!isWhole);
      element.lastChild.focus();
    });
    const isCut = pieces.some((piece) => piece.isCut);
    fill(
      element,
      pieces.map((piece) => piece.view),
      (isCut || isWhole) && more,
    );
  }
  show(false);
  return element;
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
    if (overlaps(span, figures)) return h("mark.figure", textOf(passage, span));
    return overlaps(span, words) ? h("mark", textOf(passage, span)) : textOf(passage, span);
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
  return [{ view: h("blockquote", shown, goesOn && "\u00a0…"), isCut }];
}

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
      return shown[place - 1] !== false && h("tr", h("td.hint", { colspan: columns.length }, "…"));
    }
    const figures = passage.figures.filter((span) => overlaps(row.span, [span]));
    const stated = figures.map((span) => textOf(passage, span));
    const parts = (cell) =>
      cell
        .split(/(\d+(?:[.,]\d+)*%?)/)
        .map((part) => (stated.includes(part) ? h("mark.figure", part) : part));
    return h(
      "tr",
      { class: isCited(row) && "cited" },
      row.cells.map((cell) => h("td", parts(cell))),
    );
  }
  const head =
    columns.some(Boolean) &&
    h(
      "tr",
      columns.map((name) => h("th", name)),
    );
  const view = h(".grid", { tabindex: 0 }, h("table", head, rows.map(line)));
  return { view, isCut: shown.includes(false) };
}
