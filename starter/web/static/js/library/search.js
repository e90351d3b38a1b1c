// Searches a library's passages, as the Researcher does.

import { Passage } from "../reader/passage.js";
import { Empty, Facts, Further, get, html, language, Loaded, note, SearchBox, t, useLoad } from "../ui.js";

export function Search({ project, text, revision }) {
  const found = useLoad(
    async (signal) => ({
      text,
      revision,
      hits: text ? await get("library/search", { project, text, language }, signal) : [],
    }),
    [project, text, revision, language],
  );
  // Hits from before the documents changed may be of one that is gone.
  const current = found.data?.revision === revision ? found : { ...found, data: undefined };
  return html`
    <div class="filters">
      <${SearchBox} label=${t("library.search")} value=${text} onChange=${(text) => note({ text })} />
    </div>
    <div aria-live="polite" aria-busy=${found.busy}>
      <${Loaded} of=${current}>${(data) => html`<${Hits} key=${data.text} ...${data} />`}<//>
    </div>
  `;
}

function Hits({ text, hits }) {
  if (!text) {
    return html`<${Empty} icon="search" title=${t("library.look")} text=${t("library.look.text")} />`;
  }
  const exact = hits.filter((hit) => !hit.by_meaning);
  const near = hits.filter((hit) => hit.by_meaning);
  const hit = ({ source, locator, place, ...passage }) =>
    html`<li class="hit">
      <${Facts} parts=${[html`<b>${source}</b>`, place]} />
      <${Passage} ...${passage} place=${locator} isSearch />
    </li>`;
  const list = (some) => html`<ul class="rows">${some.map(hit)}</ul>`;
  return html`
    ${exact.length
      ? list(exact)
      : html`<${Empty} icon="search" title=${t("library.nowhere", { text })} text=${t("nothing.text")} />`}
    ${near.length > 0 &&
    html`<${Further} class="near" label=${t("library.near", { n: near.length })}>${list(near)}<//>`}
  `;
}
