import { LanguageButton } from "./language.js";
import { keepPlaces } from "./returning.js";
import { ROUTES } from "./routes.js";
import { Empty, here, html, render, speak, t, Trouble, useErrorBoundary, useTitle } from "./ui.js";
import { keepFocusInPlace } from "./ui/focus.js";

const MENU = ["", "runs", "library", "memory", "audit", "health"];
const screen = document.getElementById("screen");

function show() {
  const { path, query } = here();
  const [pattern, Screen = Nowhere, entry] = ROUTES.find(([each]) => each.test(path)) ?? [];
  const id = decoded(pattern?.exec(path)[1] ?? "");
  render(html`<${Top} current=${entry} />`, document.getElementById("top"));
  render(html`<${Guarded} key=${path}><${Screen} id=${id} query=${query} /><//>`, screen);
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function Top({ current }) {
  const link = (entry) => html`
    <a href="#/${entry}" aria-current=${entry === current ? "page" : undefined}>
      ${t(`menu.${entry || "start"}`)}
    </a>
  `;
  return html`
    <button class="skip" onClick=${() => screen.focus()}>${t("skip")}</button>
    <a class="wordmark" href="#/">Masthead</a>
    <nav>${MENU.map(link)}</nav>
    <${LanguageButton} />
  `;
}

/** A fault in a screen's own code shows a message, not a blank page. */
function Guarded({ children }) {
  const [fault, retry] = useErrorBoundary((error) => reportError(error));
  if (!fault) return children;
  const error = { message: t("error.failed"), detail: fault.message };
  return html`<${Trouble} error=${error} retry=${retry} />`;
}

function Nowhere() {
  useTitle(t("error.missing"));
  return html`
    <${Empty} icon="search" title=${t("error.missing")}>
      <a class="button" href="#/runs">${t("runs.all")}</a>
    <//>
  `;
}

await speak();
keepPlaces();
keepFocusInPlace();
addEventListener("hashchange", show);
// Later, because a screen may note a choice while it is being rendered.
for (const name of ["noted", "spoken"]) addEventListener(name, () => queueMicrotask(show));
// A file that misses its drop area would replace the app in this tab.
for (const name of ["dragover", "drop"]) {
  addEventListener(
    name,
    (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
  );
}
show();
