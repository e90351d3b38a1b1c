// The report, with its evidence beside it. On a narrow screen the evidence rises from below.

import {
  html,
  IconButton,
  Loaded,
  note,
  Pane,
  t,
  Tabs,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  useTitle,
} from "../ui.js";
import { AskPane } from "./answers.js";
import { Article, claimsOf, sentenceIn } from "./article.js";
import { Editor } from "./editor.js";
import { useVersion } from "./loading.js";
import { Notices } from "./notices.js";
import { EvidencePane, openCount, OpenPane, SourcesPane } from "./panes.js";
import { SectionHead } from "./rewriting.js";
import { ReportContext } from "./state.js";
import { TitleBlock } from "./title.js";
import { Toolbar } from "./toolbar.js";

// The side panel's tabs: the name, which is also its key among the words, the content, and a count.
const PANES = [
  ["evidence", EvidencePane],
  ["sources", SourcesPane, (reading) => Object.keys(reading.numbers).length],
  ["open", OpenPane, (reading) => openCount(reading.report)],
  ["ask", AskPane],
];

const isWide = () => matchMedia("(min-width: 960px)").matches;

export function Reader({ id, query }) {
  const { loaded, showVersion } = useVersion(id, query);

  async function stopEditing(claim) {
    await showVersion(undefined, claim);
    note({ edit: null });
  }

  if (query.edit) {
    const startAt = query.edit === "all" ? null : query.edit;
    return html`<div class="reader"><${Editor} runId=${id} startAt=${startAt} onClose=${stopEditing} /></div>`;
  }
  return html`<div class="reader">
    <${Loaded} of=${loaded}>
      ${(data) => html`<${Report} ...${data} named=${query.claim} showVersion=${showVersion} />`}
    <//>
  </div>`;
}

/** `named` is the sentence in the page's address, which this version may not have. */
function Report({ run, reading, named, showVersion }) {
  const { report } = reading;
  useTitle(reading.title);
  const ids = useMemo(() => claimsOf(reading.article), [reading]);
  const isGone = Boolean(named) && !ids.includes(named);
  const first = reading.claims.find(({ supports }) => supports.length)?.id ?? ids[0] ?? null;
  const chosen = isGone ? null : (named ?? (isWide() ? first : null));
  const [pane, setPane] = useState("evidence");
  const [isRaised, setRaised] = useState(Boolean(named) && !isGone);
  const [dialog, setDialog] = useState(null);
  const [wish, setWish] = useState({}); // A new one brings the sentence into view.
  const [sheet, panel] = [useRef(), useRef()];

  function openPane(name) {
    setPane(name);
    setRaised(true);
  }

  function choose(id) {
    note({ claim: id });
    openPane("evidence");
    setWish({});
  }

  function backToText() {
    setRaised(false);
    sentenceIn(sheet.current, chosen)?.focus({ preventScroll: !isWide() });
  }

  useEffect(() => {
    const sentence = named && sentenceIn(sheet.current, named);
    if (sentence) reveal(sentence, panel.current);
  }, [named, isGone, wish]);
  // Whoever comes by a link, or back from editing, goes on from that sentence.
  useLayoutEffect(() => sentenceIn(sheet.current, named)?.focus({ preventScroll: true }), []);
  useLayoutEffect(() => {
    if (wish.toEvidence) panel.current.querySelector(".backing")?.focus({ preventScroll: true });
  }, [wish]);

  function onKeyDown(event) {
    const isTaken = event.defaultPrevented || event.target.closest("dialog, .menu[open]");
    if (event.key === "Escape" && !isTaken && !event.isComposing) backToText();
    const { claim } = event.target.dataset;
    const isInText = claim && sheet.current.contains(event.target); // And not in an answer.
    if (["e", "F2"].includes(event.key) && isInText && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      note({ edit: claim });
    }
  }

  /** What stands in the text in place of one of its elements. */
  function dress(element, drawn) {
    const index = element.tag === "h2" && element.attributes["data-section"];
    return index ? html`<${SectionHead} index=${index}>${drawn}<//>` : drawn;
  }

  const latest = run.versions.at(-1).version;
  const state = {
    runId: run.run_id,
    run,
    reading,
    report,
    ids,
    version: report.version,
    latest,
    isLatest: report.version >= latest,
    chosen,
    choose,
    openPane,
    showVersion,
    openDialog: (build) => setDialog({ build }),
  };
  const tabs = PANES.map(([name, , count]) => [name, t(name), count?.(reading)]);
  return html`<${ReportContext.Provider} value=${state}>
    <div class="manuscript" ref=${sheet} onKeyDown=${onKeyDown}>
      <${Toolbar} />
      <article>
        <${Notices} gone=${isGone && named} />
        <${TitleBlock} />
        <${Article}
          nodes=${reading.article}
          language=${report.language}
          chosen=${chosen}
          onChoose=${choose}
          onEnter=${() => setWish({ toEvidence: true })}
          dress=${dress}
        />
      </article>
    </div>
    <aside
      class=${isRaised ? "panel raised" : "panel"}
      aria-label=${t("evidence")}
      ref=${panel}
      onKeyDown=${onKeyDown}
    >
      <header>
        <${Tabs} tabs=${tabs} value=${pane} onChange=${openPane} />
        <${IconButton} icon="close" label=${t("close")} onClick=${backToText} />
      </header>
      ${PANES.map(([name, Content]) => html`<${Pane} name=${name} label=${t(name)} value=${pane}><${Content} /><//>`)}
    </aside>
    ${dialog?.build(() => setDialog(null))}
  <//>`;
}

/** Brings a sentence between the toolbar and, on a narrow screen, the raised panel. */
function reveal(sentence, panel) {
  sentence.scrollIntoView({ block: "nearest", inline: "nearest" });
  const { top, bottom } = sentence.getBoundingClientRect();
  const toolbar = sentence.closest(".manuscript").querySelector(".toolbar");
  const ceiling = toolbar.offsetHeight + (isWide() ? 80 : 16);
  const floor = (isWide() ? innerHeight : panel.getBoundingClientRect().top) - 24;
  scrollBy(0, Math.min(top - ceiling, Math.max(0, bottom - floor)));
}
