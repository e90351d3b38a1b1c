// Checks anyone's report against the pages that it links.

import { Passage } from "../reader/passage.js";
import {
  Badge,
  Detail,
  Field,
  FileButton,
  FileDrop,
  Form,
  Heading,
  html,
  Notice,
  Outward,
  post,
  Problem,
  say,
  siteOf,
  Skeleton,
  Submit,
  t,
  Tabs,
  TextArea,
  toast,
  Toggle,
  useAction,
  useDraft,
  useEffect,
  useRef,
  useState,
  useTitle,
} from "../ui.js";

const STATUSES = ["unsupported", "unreadable", "unchecked", "uncited", "supported"];
const FORMATS = ".docx,.md,.markdown,.txt,.html,.htm";
const WEB_LINK = /<a\s[^>]*href=["']?https?:/i;

async function markdownOf(file) {
  const body = new FormData();
  body.append("file", file);
  return (await post("check/text", body)).markdown;
}

export function Audit() {
  useTitle(t("menu.audit"));
  const [text, setText] = useDraft("audit.text");
  const [byModel, setByModel] = useDraft("audit.model", true);
  const [last, setLast] = useDraft("audit.checked", null); // The verdicts, with their text.
  const [isChecking, setChecking] = useState(false);
  const opening = useAction(async ([file]) => setText(await markdownOf(file)));
  const [results, isAwaited] = [useRef(), useRef(false)];

  async function check() {
    opening.clear();
    setChecking(true);
    try {
      const found = await post("check", { markdown: text, by_model: byModel });
      isAwaited.current = true;
      setLast({ text, found });
    } finally {
      setChecking(false);
    }
  }
  useEffect(() => {
    if (isAwaited.current && last?.text === text) results.current.focus();
    isAwaited.current = false;
  }, [last]);

  /** Rich text is pasted as Markdown, since its plain form has lost the links. */
  async function paste(event) {
    const [rich, plain] = ["text/html", "text/plain"].map((type) => event.clipboardData.getData(type));
    if (!WEB_LINK.test(rich)) return;
    event.preventDefault();
    const box = event.currentTarget;
    // The mark at its start says UTF-8, whatever the copied page declared.
    const markdown = await markdownOf(new File(["\ufeff", rich], "pasted.html")).catch(() => {
      toast(t("audit.links_lost"), true);
      return plain;
    });
    box.setRangeText(markdown, box.selectionStart, box.selectionEnd, "end");
    setText(box.value);
  }

  const actions = html`
    <${FileButton} class=${opening.busy && "busy"} accept=${FORMATS} multiple=${false} onFiles=${opening.run}>
      ${t("audit.file")}
    <//>
    <${Submit}>${t("audit.check")}<//>
  `;
  return html`<div class="page audit">
    <${Heading} title=${t("audit.title")} text=${t("audit.text")} />
    <${FileDrop} class="card asking" onFiles=${opening.run}>
      <${Form} act=${check} actions=${actions}>
        <${Field} label=${t("audit.report")}>
          <${TextArea}
            class="code long"
            required
            placeholder=${t("audit.example")}
            value=${text}
            onChange=${setText}
            onPaste=${paste}
          />
        <//>
        <${Toggle} label=${t("audit.model")} checked=${byModel} onChange=${setByModel} />
        <${Problem} error=${opening.error} />
      <//>
    <//>
    <section class="findings place" ref=${results} tabindex="-1">
      ${isChecking
        ? html`<p class="hint">${t("audit.waiting")}</p><${Skeleton} />`
        : last?.text === text && html`<${Findings} ...${last.found} />`}
    </section>
  </div>`;
}

function Findings({ claims, said }) {
  const [wanted, setWanted] = useState("all");
  const having = (status) => claims.filter((claim) => status === "all" || claim.status === status);
  const tabs = STATUSES.filter((status) => having(status).length).map((status) => [
    status,
    t(`audited.${status}`),
    having(status).length,
  ]);
  const warning = (each) =>
    html`<${Notice} kind="warn"><div><p>${say(each)}</p><${Detail} text=${each.values.detail} /></div><//>`;
  return html`
    ${said.map(warning)}
    ${claims.every(({ status }) => status === "uncited") &&
    html`<${Notice} kind="warn">${t("audit.no_links")}<//>`}
    <${Tabs} tabs=${[["all", t("audit.all"), claims.length], ...tabs]} value=${wanted} onChange=${setWanted} />
    <div class="pane" role="tabpanel">
      <ul class="rows" key=${wanted}>${having(wanted).map(verdict)}</ul>
    </div>
  `;
}

function verdict({ text, status, said, url, passage, quote }) {
  const at = quote ? passage.indexOf(quote) : -1;
  const start = [...passage.slice(0, at)].length;
  const words = at < 0 ? [] : [[start, start + [...quote].length]];
  return html`<li class="hit">
    <header>
      <${Badge} group="audited" name=${status} />
      ${url && html`<${Outward} href=${url}>${siteOf(url)}<//>`}
    </header>
    <p class="claimed">${text}</p>
    ${status !== "uncited" && said.text && html`<p class="hint">${say(said)}</p>`}
    ${passage && html`<${Passage} text=${passage} words=${words} />`}
  </li>`;
}
