// Questions about a report. They and their answers are stored with the run, not with the tab.

import {
  Button,
  Detail,
  Dialog,
  Form,
  get,
  html,
  Loaded,
  Notice,
  post,
  runPath,
  Submit,
  t,
  TextArea,
  toast,
  useDraft,
  useEffect,
  useLoad,
  useRef,
  useState,
} from "../ui.js";
import { Article, claimsOf, sentenceIn } from "./article.js";
import { Evidence } from "./evidence.js";
import { SectionChoice } from "./rewriting.js";
import { useReport } from "./state.js";

const POLL_MILLISECONDS = 1500;

export function AskPane() {
  const { runId } = useReport();
  const [question, setQuestion] = useDraft(`run.${runId}.question`);
  const thread = useLoad((signal) => get(runPath(runId, "/answers"), {}, signal), [runId]);
  const form = useRef();

  const awaited = thread.data?.filter(({ status }) => status === "running") ?? [];
  useEffect(() => {
    // A failed look is made up for by the next one.
    const look = ({ id }) => get(runPath(runId, `/answers/${id}`)).then(put, () => {});
    const timer = awaited.length && setInterval(() => awaited.forEach(look), POLL_MILLISECONDS);
    return () => clearInterval(timer);
  }, [awaited.map(({ id }) => id).join()]);

  function put(exchange) {
    thread.set((all = []) =>
      all.some(({ id }) => id === exchange.id)
        ? all.map((each) => (each.id === exchange.id && each.status === "running" ? exchange : each))
        : [...all, exchange],
    );
  }

  async function send() {
    put(await post(runPath(runId, "/ask"), { question, wait: false }));
    setQuestion((typed) => (typed === question ? "" : typed));
    requestAnimationFrame(() => form.current?.scrollIntoView({ block: "nearest" }));
  }
  return html`
    <p class="hint">${t("ask.text")}</p>
    <div class="thread" aria-live="polite">
      <${Loaded} of=${thread}>
        ${(all) => all.map((each) => html`<${Exchange} key=${each.id} ...${each} />`)}
      <//>
    </div>
    <div ref=${form}>
      <${Form} act=${send} actions=${html`<${Submit}>${t("ask")}<//>`}>
        <${TextArea}
          rows="2"
          required
          placeholder=${t("ask.placeholder")}
          aria-label=${t("ask.placeholder")}
          value=${question}
          onChange=${setQuestion}
        />
      <//>
    </div>
  `;
}

function Exchange({ id, question, status, message, reading }) {
  return html`<div class="exchange">
    <h3>${question}</h3>
    ${status === "running" && html`<p class="hint waiting"><i class="spinner" />${t("ask.waiting")}</p>`}
    ${["not_found", "failed"].includes(status) &&
    html`<${Notice} kind="warn">
      <div>
        <p>${t(`ask.${status}`)}</p>
        ${status === "failed" && html`<${Detail} text=${message} />`}
      </div>
    <//>`}
    ${reading && html`<${Answer} id=${id} reading=${reading} />`}
  </div>`;
}

function Answer({ id, reading }) {
  const { openDialog } = useReport();
  const [chosen, setChosen] = useState(null);
  const backing = useRef();
  useEffect(() => void backing.current?.scrollIntoView({ block: "nearest" }), [chosen]);

  const insert = () => openDialog((onClose) => html`<${InsertDialog} id=${id} onClose=${onClose} />`);
  const holder = reading.article.find((node) => claimsOf([node]).includes(chosen));

  function dress({ tag, attributes, node }, drawn) {
    // The question stands above it, so it needs no heading.
    if (tag === "h2" && attributes["data-section"]) return null;
    if (!reading.article.includes(node)) return drawn;
    const evidence = html`<aside class="backing" ref=${backing} tabindex="-1" onKeyDown=${goBack}>
      <${Evidence} key=${chosen} reading=${reading} id=${chosen} />
    </aside>`;
    return [drawn, node === holder && evidence];
  }

  function goBack(event) {
    if (event.key !== "Escape" || event.target.closest("dialog")) return;
    event.preventDefault();
    sentenceIn(backing.current.parentElement, chosen).focus();
  }
  return html`
    <${Article}
      nodes=${reading.article}
      language=${reading.report.language}
      chosen=${chosen}
      onChoose=${setChosen}
      onEnter=${() => requestAnimationFrame(() => backing.current?.focus())}
      dress=${dress}
    />
    <${Button} class="link" icon="plus" onClick=${insert}>${t("ask.insert")}<//>
  `;
}

function InsertDialog({ id, onClose }) {
  const { runId, report, reading, showVersion, ids } = useReport();
  const lastOfBody = report.sections.findLastIndex(({ role }) => role === "body");
  const [section, setSection] = useState(reading.parts.at(lastOfBody).name);

  async function act() {
    const { version } = await post(runPath(runId, `/answers/${id}/insert`), { section });
    const { article } = await get(runPath(runId, "/reading"), { version });
    const firstNew = claimsOf(article).find((each) => !ids.includes(each));
    await showVersion(version, firstNew);
    toast(t("ask.inserted", { n: version }));
  }
  return html`<${Dialog}
    title=${t("ask.insert")}
    confirm=${t("ask.insert.confirm")}
    act=${act}
    onClose=${onClose}
  >
    <p class="quiet">${t("ask.insert.text")}</p>
    <${SectionChoice} value=${section} onChange=${setSection} />
  <//>`;
}
