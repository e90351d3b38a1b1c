// Pointing at, tapping or tabbing to a citation shows its passage. Without this script, it is a link.
const card = document.getElementById("Passage");
const content = card.lastElementChild;
let shown = null;
let pinned = false;
let timer;

const citationAt = (event) => event.target.closest?.("a[data-claim]");

function show(citation) {
  clearTimeout(timer);
  if (citation === shown) return;
  hide();
  shown = citation;
  const template = document.getElementById("Claim-" + citation.dataset.claim);
  content.replaceChildren(template.content.cloneNode(true));
  card.dataset.kind = citation.dataset.kind;
  card.hidden = false;
  citation.setAttribute("aria-expanded", "true");
  const box = citation.getBoundingClientRect();
  const below = innerHeight - box.bottom > box.top;
  card.style.setProperty("--room", (below ? innerHeight - box.bottom : box.top) - 16 + "px");
  const top = below ? box.bottom + 6 : box.top - card.offsetHeight - 6;
  const furthest = document.documentElement.clientWidth - card.offsetWidth - 8;
  const left = Math.max(8, Math.min(box.left - card.offsetWidth / 2, furthest));
  card.style.setProperty("--top", top + scrollY + "px");
  card.style.setProperty("--left", left + scrollX + "px");
  const mark = card.querySelector("mark");
  const isOutOfSight = mark && mark.offsetTop + mark.offsetHeight > card.clientHeight;
  card.scrollTop = isOutOfSight ? mark.offsetTop - 60 : 0;
}

function hide() {
  shown?.removeAttribute("aria-expanded");
  shown = null;
  pinned = false;
  card.hidden = true;
}

function dismiss() {
  if (card.contains(document.activeElement)) shown.focus();
  hide();
}

document.addEventListener("pointerover", (event) => {
  if (event.pointerType !== "mouse" || pinned) return;
  const citation = citationAt(event);
  clearTimeout(timer);
  if (citation) show(citation);
  // The delay lets the pointer cross from the citation to the card.
  else if (!card.contains(event.target) && shown !== document.activeElement) {
    timer = setTimeout(hide, 250);
  }
});

document.addEventListener("focusin", (event) => {
  const citation = citationAt(event);
  if (citation?.matches(":focus-visible")) show(citation);
  else if (!citation && !card.contains(event.target)) hide();
});

document.addEventListener("click", (event) => {
  const citation = citationAt(event);
  if (citation) {
    event.preventDefault();
    show(citation);
    pinned = true;
    // Enter moves into the card, so that its links can be reached.
    if (event.detail === 0) card.firstElementChild.focus({ preventScroll: true });
  } else if (event.target === card.firstElementChild) dismiss();
  else if (!card.contains(event.target)) hide();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") dismiss();
});
