// The pages of a PDF or a scan, as pictures that the server draws, with the cited words marked.

import {
  Button,
  classes,
  get,
  html,
  IconButton,
  Notice,
  runPath,
  t,
  useEffect,
  useLoad,
  useRef,
  useState,
} from "../ui.js";

const share = (value) => `${100 * value}%`;

export function Pages({ runId, path, original: { source, passage, pages, page: first }, spans }) {
  const query = new URLSearchParams(spans.map(([start, end]) => ["span", `${start}-${end}`]));
  const marksPath = runPath(runId, `/passages/${encodeURIComponent(passage.id)}/marks?${query}`);
  // Finding words on a scan takes seconds, so the whole passage is marked until then.
  const marks = useLoad(async (signal) => (spans.length ? get(marksPath, {}, signal) : []), []);
  const words = marks.data ?? [];
  const cited = words[0]?.page ?? first;
  const [turnedTo, turnTo] = useState(null);
  const page = turnedTo ?? cited;
  // A whole page cannot be read on a phone.
  const [isLarge, setLarge] = useState(matchMedia("(max-width: 720px)").matches);
  const [loaded, setLoaded] = useState({});
  const sheet = useRef();
  const isDrawn = loaded.page === page && !loaded.failed;

  useEffect(() => {
    // A table's title is marked before its figures, which may be far below.
    const mark = [...sheet.current.querySelectorAll(".words")].at(passage.table == null ? 0 : -1);
    const fits = mark?.offsetWidth < sheet.current.clientWidth;
    if (mark) mark.scrollIntoView({ block: "center", inline: fits ? "center" : "start" });
    else sheet.current.scrollTop = 0;
  }, [isDrawn, page, marks.data, isLarge]);

  const turn = (to) => Number.isInteger(to) && turnTo(Math.min(pages, Math.max(1, to)));
  const box = (kind) => (each) =>
    each.page === page &&
    html`<span
      class=${kind}
      style=${{
        left: share(each.left),
        top: share(each.top),
        width: share(each.right - each.left),
        height: share(each.bottom - each.top),
      }}
    />`;

  function note() {
    if (page !== cited || words.length) return "";
    if (source.query) return t("original.queried");
    if (!passage.boxes.length) return t("original.unmarked");
    return spans.length ? t(marks.busy ? "original.seeking" : "original.wholePassage") : "";
  }

  return html`
    <div class="turning">
      <${IconButton} icon="left" label=${t("original.previous")} onClick=${() => turn(page - 1)} />
      <input
        type="number"
        min="1"
        max=${pages}
        value=${page}
        aria-label=${t("original.page")}
        onChange=${(event) => turn(event.target.valueAsNumber)}
      />
      <span>${t("original.ofPages", { pages })}</span>
      <${IconButton} icon="right" label=${t("original.next")} onClick=${() => turn(page + 1)} />
      <${Button} class="link" onClick=${() => setLarge(!isLarge)}>
        ${t(isLarge ? "original.fit" : "original.enlarge")}
      <//>
      ${page !== cited &&
      html`<${Button} class="link" onClick=${() => turnTo(null)}>${t("original.toCited")}<//>`}
      <span class="hint" role="status">${note()}</span>
    </div>
    <div class="scrolling" ref=${sheet} tabindex="0" aria-busy=${loaded.page !== page}>
      ${loaded.page === page && loaded.failed
        ? html`<${Notice} kind="warn">${t("original.noPicture")}<//>`
        : html`<figure class=${classes(isLarge && "large")}>
            <img
              key=${page}
              src="api/${path}/pages/${page}"
              alt=${t("original.pageOf", { page, pages })}
              onLoad=${() => setLoaded({ page })}
              onError=${() => setLoaded({ page, failed: true })}
            />
            ${isDrawn && passage.boxes.map(box(words.length ? "around" : "words"))}
            ${isDrawn && words.map(box("words"))}
          </figure>`}
    </div>
  `;
}
