import {
  Button,
  FileButton,
  FileChips,
  FileDrop,
  fileIdentity,
  Form,
  get,
  go,
  html,
  Icon,
  linesOf,
  Loaded,
  Problem,
  runPlace,
  say,
  Skeleton,
  Submit,
  t,
  TextArea,
  toast,
  useDraft,
  useEffect,
  useLoad,
  useRef,
  useTitle,
  withFiles,
} from "../ui.js";
import { FurtherOptions, UsualOptions } from "./options.js";
import { send, useRequest } from "./request.js";
import { runRow } from "./runs.js";

const NOTICES_SHOWN = 3;

export function Start() {
  useTitle(t("menu.start"));
  const request = useRequest();
  const setUp = useLoad((signal) =>
    Promise.all([get("defaults", {}, signal), get("projects", {}, signal)]),
  );
  const composer = ([defaults, projects]) =>
    request.isReady
      ? html`<${Composer} request=${request} defaults=${defaults} projects=${projects} />`
      : html`<${Skeleton} />`;
  return html`
    <div class="page start">
      <h1>${t("start.title")}</h1>
      <p class="lead">${t("start.lead")}</p>
      <${Loaded} of=${setUp}>${composer}<//>
      <p class="other"><${Icon} name="table" /><a href="#/grids/new">${t("start.grid")}</a></p>
      <${Recent} />
    </div>
  `;
}

function Composer({ request, defaults, projects }) {
  const { options, reuse } = request;
  const question = useRef();
  useEffect(() => void (matchMedia("(pointer: fine)").matches && question.current.focus()), []);
  const project = options.project?.trim() ?? "";
  const means = useLoad((signal) => get("means", { project }, signal), [project]);
  const files = useAttached(request);

  async function start() {
    if (files.lost.length) throw new Error(t("start.lost", { names: files.lost }));
    const form = question.current.form;
    const run = await send(request, defaults).catch((refusal) => {
      lead(form.elements[refusal.values?.field]);
      throw refusal;
    });
    for (const text of new Set(run.notices.slice(0, NOTICES_SHOWN).map(say))) toast(text, true);
    go(runPlace(run.run_id));
  }

  const button = (look) =>
    html`<${Submit} class=${look}>${t("start.submit")}<${Icon} name="go" /><//>`;
  const fields = ({ error, clear }) => html`
    <${FileDrop} class="card composer" onFiles=${files.add}>
      <${TextArea}
        class="question"
        name="question"
        rows="3"
        inputRef=${question}
        placeholder=${t("start.placeholder")}
        aria-label=${t("start.question")}
        value=${options.question}
        onChange=${(text) => request.set("question", text)}
      />
      <${FileChips} files=${files.shown} onRemove=${(file) => files.remove([file])} />
      <div class="bar">
        <${FileButton} onFiles=${files.add}>${t("start.attach")}<//>
        <span class="hint desk">${t("start.drop")}</span>
        ${button("primary")}
      </div>
    <//>
    <${Reach} request=${request} defaults=${defaults} means=${means.data} fileCount=${request.files.length + reuse.files.length} />
    <${Problem} error=${error} />
    ${
      error?.kind === "unread_files" &&
      html`<div class="actions">
      <${Button} onClick=${() => clear(files.remove(files.shown.filter(({ name }) => error.values.names.includes(name))))}>
        ${t("start.remove_unread", { n: error.values.names.length })}
      <//>
    </div>`
    }
    <${UsualOptions} request=${request} defaults=${defaults} projects=${projects} means=${means.data} />
    <${FurtherOptions} request=${request} defaults=${defaults}>${button("primary again")}<//>
  `;
  return html`<${Form} act=${start} deliberate>${fields}<//>`;
}

/** Puts the focus in the field that a refusal is about. */
function lead(control) {
  control?.closest?.("details")?.setAttribute("open", "");
  control?.focus?.({ preventScroll: true });
}

/**
 * The files of the request: its own, those of an earlier run, and any that the browser could not
 * keep over a reload. Those are still listed, so that no run starts without them unnoticed.
 */
function useAttached({ files, setFiles, reuse, setReuse }) {
  const [names, setNames] = useDraft("start.names", []);
  const lost = names.filter((name) => !files.some((file) => file.name === name));
  const shown = [
    ...reuse.files.map((name) => ({ name, size: "reused" })),
    ...lost.map((name) => ({ name, size: "lost" })),
    ...files,
  ];

  async function add(added) {
    await setFiles((now) => withFiles(now, added));
    setNames((now) => [...new Set([...now, ...added.map((file) => file.name)])]);
  }

  function remove(gone) {
    const isKept = (name) => !gone.some((file) => file.name === name);
    setNames((now) => now.filter(isKept));
    setReuse((now) => ({ ...now, files: now.files.filter(isKept) }));
    setFiles((now) => now.filter((file) => !gone.map(fileIdentity).includes(fileIdentity(file))));
  }
  return { shown, lost, add, remove };
}

/** Says what the report may cite, so that nothing is drawn on unseen. */
function Reach({ request: { options }, defaults, means, fileCount }) {
  const isOn = (name) => options[name] ?? defaults[name];
  const pageCount = linesOf(options.urls).length;
  const usesLibrary = isOn("library") && means?.library > 0;
  const sources = [
    isOn("web") && t("reach.web"),
    fileCount > 0 && t("reach.files", { n: fileCount }),
    pageCount > 0 && t("reach.pages", { n: pageCount }),
    usesLibrary && t("reach.library", { n: means.library }),
    ...(means?.tools ?? []),
  ].filter(Boolean);
  const isGuarded = isOn("web") && (fileCount > 0 || usesLibrary);
  return html`
    <p class="hint reach" role="status">
      ${sources.length ? t("reach", { sources }) : means && t("reach.none")}${isGuarded && t("reach.private")}
    </p>
  `;
}

function Recent() {
  const { data } = useLoad((signal) => get("runs", { limit: 4 }, signal));
  if (!data) return null; // If they cannot be had, the form above says why.
  const step = (n) =>
    html`<li><h3>${t(`start.how${n}`)}</h3><p>${t(`start.how${n}.text`)}</p></li>`;
  if (!data.items.length) return html`<ol class="recent how">${[1, 2, 3].map(step)}</ol>`;
  return html`
    <section class="recent">
      <header><h2 class="label">${t("start.recent")}</h2><a href="#/runs">${t("runs.all")}</a></header>
      <ul class="rows">${data.items.map(runRow)}</ul>
    </section>
  `;
}
