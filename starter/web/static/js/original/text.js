// A source's saved text, opened at the cited passage. A long one is loaded in stretches.

import { Button, get, html, Loaded, t, useEffect, useLoad, useRef } from "../ui.js";

const STRETCH = 250;

export function WholeText({ path, original: { source, passage, position, passages }, spans }) {
  const sheet = useRef();
  const read = (start, end, signal) => get(`${path}/text`, { start, count: end - start }, signal);
  const text = useLoad(async (signal) => {
    const start = Math.max(0, position - STRETCH);
    return { start, passages: await read(start, position + STRETCH, signal) };
  }, []);

  useEffect(() => {
    const cited = sheet.current.querySelector(".cited");
    (cited?.querySelector("mark") ?? cited)?.scrollIntoView({ block: "center" });
  }, [Boolean(text.data)]);

  async function earlier() {
    const start = Math.max(0, text.data.start - STRETCH);
    const more = await read(start, text.data.start);
    text.set((now) => ({ start, passages: [...more, ...now.passages] }));
  }

  async function later() {
    const end = text.data.start + text.data.passages.length;
    const more = await read(end, end + STRETCH);
    text.set((now) => ({ ...now, passages: [...now.passages, ...more] }));
  }

  const paragraph = (each, index, all) => html`
    <div key=${each.id}>
      ${each.locator !== all[index - 1]?.locator && html`<p class="hint">${placeOf(each)}</p>`}
      ${each.id === passage.id
        ? html`<p class="cited">${marked(each.text, spans)}</p>`
        : html`<p>${each.text}</p>`}
    </div>
  `;
  const shown = ({ start, passages: stretch }) => html`
    <article lang=${source.language || undefined}>
      ${source.query && html`<pre>${source.query}</pre>`}
      ${start > 0 && html`<${Button} class="wide" onClick=${earlier}>${t("original.earlier")}<//>`}
      <div>${stretch.map(paragraph)}</div>
      ${start + stretch.length < passages &&
      html`<${Button} class="wide" onClick=${later}>${t("original.later")}<//>`}
    </article>
  `;
  return html`<div class="scrolling" ref=${sheet} tabindex="0"><${Loaded} of=${text}>${shown}<//></div>`;
}

function placeOf({ locator }) {
  const page = /^page (\d+)$/.exec(locator)?.[1];
  return page ? t("original.onPage", { page }) : locator;
}

function marked(text, spans) {
  const [letters, parts] = [[...text], []];
  let at = 0;
  for (const [first, end] of [...spans].sort((a, b) => a[0] - b[0])) {
    const start = Math.max(first, at);
    if (end <= start) continue;
    parts.push(letters.slice(at, start).join(""));
    parts.push(html`<mark>${letters.slice(start, end).join("")}</mark>`);
    at = end;
  }
  return [...parts, letters.slice(at).join("")];
}
