// The side panel's tabs: a sentence's evidence, the sources, and all that the report leaves open.

import { Button, Empty, html, IconButton, note, say, t, useLayoutEffect, useRef } from "../ui.js";
import { Evidence, SourceHead } from "./evidence.js";
import { ChangeSourcesButton } from "./sources.js";
import { useReport } from "./state.js";

export function EvidencePane() {
  const { reading, ids, chosen, choose, isLatest } = useReport();
  const backing = useRef();
  useLayoutEffect(() => backing.current.parentElement.scrollTo(0, 0), [chosen]);

  const step = (by) => choose(ids.at((ids.indexOf(chosen) + by) % ids.length));
  function onKeyDown(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && event.target === backing.current && !event.altKey && !event.metaKey) step(by);
  }
  const edit = () => note({ edit: chosen });
  const position = t("evidence.position", { n: ids.indexOf(chosen) + 1, all: ids.length });
  return html`<div class="backing" ref=${backing} tabindex="-1" onKeyDown=${onKeyDown}>
    ${chosen
      ? html`<div class="pager">
            <span class="hint">${position}</span>
            <${IconButton} icon="up" label=${t("evidence.previous")} onClick=${() => step(-1)} />
            <${IconButton} icon="down" label=${t("evidence.next")} onClick=${() => step(1)} />
            ${isLatest && html`<${IconButton} icon="pen" label=${t("edit.this")} onClick=${edit} />`}
          </div>
          <div aria-live="polite"><${Evidence} key=${chosen} reading=${reading} id=${chosen} /></div>
          <p class="hint keys">${t("evidence.keys")}</p>`
      : html`<${Empty} icon="note" title=${t("evidence.none")} text=${t("evidence.none.text")} />`}
  </div>`;
}

export function SourcesPane() {
  const { reading, report, choose } = useReport();
  const sourceOf = new Map(report.passages.map((passage) => [passage.id, passage.source]));

  function row([id, number]) {
    const citing = reading.claims.filter(({ supports }) =>
      supports.some(({ passage }) => sourceOf.get(passage) === id),
    );
    const source = report.sources.find((each) => each.id === id);
    return html`<section class="support" key=${id}>
      <${SourceHead} source=${source} number=${number} />
      <${Button} class="link" onClick=${() => choose(citing[0].id)}>
        ${t("sources.cited", { n: citing.length })}
      <//>
    </section>`;
  }
  const cited = Object.entries(reading.numbers).sort(([, a], [, b]) => a - b);
  return html`<${ChangeSourcesButton} />
    ${cited.length ? cited.map(row) : html`<${Empty} icon="file" title=${t("sources.none")} />`}`;
}

/** Earlier releases listed repeats among the removed sentences, though a repeat is no failure. */
export const failures = (report) => report.removed.filter(({ cause }) => cause !== "repeat");

export const openCount = (report) =>
  report.gaps.length + report.limits.length + failures(report).length;

const Points = ({ name, entries, row = (text) => html`<p>${text}</p>` }) =>
  entries.length > 0 &&
  html`<section class="points ${name}">
    <h3 class="label">${t(`open.${name}`)}</h3>
    <p class="hint">${t(`open.${name}.text`)}</p>
    <ul>
      ${entries.map((entry) => html`<li>${row(entry)}</li>`)}
    </ul>
  </section>`;

export function OpenPane() {
  const { reading, report } = useReport();
  const hint = (text) => html`<p class="hint">${text}</p>`;
  const removal = ({ text, reason, section, sources }) =>
    html`<p><del>${text}</del></p>
      <p class="hint" lang=${report.language}>${reason}</p>
      ${section && hint(t("open.section", { heading: section }))}
      ${sources.length > 0 && hint(t("open.cited", { sources: sources.join(t("list.separator")) }))}`;
  const unread = ({ name, reason }) => html`<p>${name}</p>${hint(say(reason))}`;
  const isClear = !openCount(report) && !reading.unread.length;
  return html`
    ${isClear && html`<${Empty} icon="check" title=${t("open.none")} text=${t("open.none.text")} />`}
    <${Points} name="gaps" entries=${report.gaps} />
    <${Points} name="limits" entries=${report.limits} />
    <${Points} name="searches" entries=${report.limits.length ? report.searches : []} />
    <${Points} name="removed" entries=${failures(report)} row=${removal} />
    <${Points} name="skipped" entries=${reading.unread} row=${unread} />
    <${Points} name="question" entries=${report.question ? [report.question] : []} />
  `;
}
