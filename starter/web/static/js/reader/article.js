import { drawn } from "../dom.js";

// The server has escaped the report's text already. These lists are a second lock on that door.
const TAGS = new Set(
  `a blockquote br caption code col colgroup div em figcaption figure h2 h3 h4 h5 h6 hr i img li mark
  ol p pre s section span strong sub sup table tbody td th thead tr ul`.split(/\s+/),
);
const SHAPES = new Set(["svg", "g", "path", "rect", "circle", "text", "tspan"]);
const ATTRIBUTES =
  /^(class|role|alt|start|value|d|[xyr]|c[xy]|width|height|fill|transform|(aria|data|font|text|stroke)(-[a-z-]+)?)$/;

/** The server sends the text of a report as a tree: a string, or [tag, attributes, …children]. */
export function build(node) {
  if (typeof node === "string") return document.createTextNode(node);
  const [tag, attributes, ...children] = node;
  const element = SHAPES.has(tag)
    ? drawn(tag)
    : document.createElement(TAGS.has(tag) ? tag : "span");
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") element.style.cssText = value;
    else if (name === "id") element.dataset.anchor = value;
    else if (name === "viewbox") element.setAttribute("viewBox", value);
    else if (name === "src" && value.startsWith("data:image/")) element.src = value;
    else if (name === "href" && value.startsWith("#")) element.dataset.to = value.slice(1);
    else if (name === "href" && /^(https?|mailto):/i.test(value)) {
      Object.assign(element, { href: value, target: "_blank", rel: "noreferrer" });
    } else if (ATTRIBUTES.test(name)) element.setAttribute(name, value);
  }
  element.append(...children.map(build));
  return element;
}

export const anchored = (article, anchor) =>
  article.querySelector(`[data-anchor="${CSS.escape(anchor)}"]`);

/**
 * Lets the sentences of `article` be chosen by pointer or keyboard. They are one stop for Tab,
 * and the arrow keys move among them. Gives their ids in reading order, and a way to mark one.
 */
export function sentences(article, choose) {
  const all = [...article.querySelectorAll("[data-claim]")];
  const ids = all.map((element) => element.dataset.claim);
  const whole = (element) => element.closest("tr") ?? element;
  for (const element of all) {
    Object.assign(element, { role: "button", tabIndex: element === all[0] ? 0 : -1 });
    whole(element).classList.add("choosable");
  }

  article.addEventListener("click", ({ target }) => {
    if (target.closest("a[href]") || !getSelection().isCollapsed) return;
    const claim =
      target.closest("[data-claim]") ?? target.closest("tr")?.querySelector("[data-claim]");
    const to = target.closest("[data-to]")?.dataset.to;
    if (claim) choose(claim.dataset.claim);
    else if (to) {
      const citing = article.querySelector(`[data-claim] [data-to="${CSS.escape(to)}"]`);
      if (citing) choose(citing.closest("[data-claim]").dataset.claim);
      else anchored(article, to)?.scrollIntoView();
    }
  });
  article.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, Enter: 0, " ": 0 }[
      event.key
    ];
    const place = all.indexOf(event.target);
    if (step === undefined || place < 0 || event.altKey || event.metaKey || !all[place + step])
      return;
    event.preventDefault();
    choose(ids[place + step]);
    all[place + step].focus({ preventScroll: true });
  });

  function mark(id) {
    const chosen = all[ids.indexOf(id)];
    for (const element of all) {
      whole(element).classList.remove("chosen");
      element.ariaCurrent = element === chosen ? "true" : null;
      if (chosen) element.tabIndex = element === chosen ? 0 : -1;
    }
    if (chosen) whole(chosen).classList.add("chosen");
    return chosen;
  }
  return { ids, mark };
}
