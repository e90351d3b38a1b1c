// A report's text. The server sends it as a tree: a string, or [tag, attributes, …children].

import { html, useMemo } from "../ui.js";

// The server has escaped the report's text already. These lists are a second lock on that door.
const TAGS = new Set(
  `a blockquote br caption code col colgroup div em figcaption figure h2 h3 h4 h5 h6 hr i img li mark
  ol p pre s section span strong sub sup table tbody td th thead tr ul
  svg g path rect circle text tspan`.split(/\s+/),
);
const ATTRIBUTES =
  /^(class|style|role|alt|start|value|d|[xyr]|c[xy]|width|height|fill|transform|(aria|data|font|text|stroke)(-[a-z-]+)?)$/;
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, " ": 0 };

function allowed(attributes) {
  const kept = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "id") kept["data-anchor"] = value;
    else if (name === "viewbox") kept.viewBox = value;
    else if (name === "src" && value.startsWith("data:image/")) kept.src = value;
    else if (name === "href" && value.startsWith("#")) kept["data-to"] = value.slice(1);
    else if (name === "href" && /^(https?|mailto):/i.test(value)) {
      Object.assign(kept, { href: value, target: "_blank", rel: "noreferrer" });
    } else if (ATTRIBUTES.test(name)) kept[name] = value;
  }
  return kept;
}

/** Every element of the tree, in reading order. */
export const elementsOf = (nodes) =>
  nodes.flatMap((node) => (typeof node === "string" ? [] : [node, ...elementsOf(node.slice(2))]));

export const wordsOf = (node) =>
  typeof node === "string" ? node : node.slice(2).map(wordsOf).join("");

/** The ids of the sentences, rows and cells that have evidence, in reading order. */
export const claimsOf = (nodes) => [
  ...new Set(elementsOf(nodes).flatMap(([, attributes]) => attributes["data-claim"] ?? [])),
];

export const anchored = (within, anchor) =>
  within.querySelector(`[data-anchor="${CSS.escape(anchor)}"]`);

export const sentenceIn = (within, id) =>
  within?.querySelector(`[data-claim="${CSS.escape(id ?? "")}"]`);

/**
 * Its sentences are one stop for Tab, and the arrow keys move among them. Enter chooses one and
 * then calls `onEnter`. `dress({tag, attributes, node}, drawn)` may give something else to show
 * for an element.
 */
export function Article({ nodes, language, chosen, onChoose, onEnter, dress }) {
  const ids = useMemo(() => claimsOf(nodes), [nodes]);
  const tabStop = ids.includes(chosen) ? chosen : ids[0];

  function draw(node) {
    if (typeof node === "string") return node;
    const [tag, attributes, ...children] = node;
    const [properties, id] = [allowed(attributes), attributes["data-claim"]];
    if (id) {
      properties.role = "button";
      properties.tabindex = id === tabStop ? 0 : -1;
      properties["aria-current"] = id === chosen ? "true" : null;
      properties.class += id === chosen ? " chosen" : "";
    }
    const drawn = html`<${TAGS.has(tag) ? tag : "span"} ...${properties}>${children.map(draw)}<//>`;
    return dress ? dress({ tag, attributes, node }, drawn) : drawn;
  }

  function onClick({ target, currentTarget: text }) {
    if (target.closest("a[href], button, form, .backing") || !getSelection().isCollapsed) return;
    const claim =
      target.closest("[data-claim]") ??
      target.closest("td")?.querySelector("[data-claim]") ??
      [...(target.closest("tr")?.querySelectorAll("[data-claim]") ?? [])].at(-1);
    const to = target.closest("[data-to]")?.dataset.to;
    const citing = to && text.querySelector(`[data-claim] [data-to="${CSS.escape(to)}"]`);
    const sentence = claim ?? citing?.closest("[data-claim]");
    if (sentence) {
      onChoose(sentence.dataset.claim);
      sentence.focus({ preventScroll: true });
    } else if (to) anchored(text, to)?.scrollIntoView();
  }

  function onKeyDown(event) {
    const place = ids.indexOf(event.target.dataset.claim);
    if (place < 0 || event.altKey || event.metaKey || event.ctrlKey) return;
    const next = event.key === "Enter" ? ids[place] : ids[place + STEPS[event.key]];
    if (!next) return;
    event.preventDefault();
    onChoose(next);
    if (event.key === "Enter") onEnter?.();
    else sentenceIn(event.currentTarget, next)?.focus({ preventScroll: true });
  }

  return html`<div class="prose" lang=${language} onClick=${onClick} onKeyDown=${onKeyDown}>
    ${nodes.map(draw)}
  </div>`;
}
