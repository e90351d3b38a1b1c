import { fill, h } from "./dom.js";
import { here } from "./places.js";
import { comparison } from "./reader/comparison.js";
import { reader } from "./reader/reader.js";
import { progress } from "./run/progress.js";
import { audit } from "./screens/audit.js";
import { health } from "./screens/health.js";
import { library } from "./screens/library.js";
import { memory } from "./screens/memory.js";
import { runs } from "./screens/runs.js";
import { start } from "./screens/start.js";
import { attempt, empty } from "./widgets.js";
import { language, speak, t } from "./words.js";

// The address, the screen, and the entry of the menu that it belongs to.
const ROUTES = [
  [/^\/$/, start, ""],
  [/^\/runs$/, runs, "runs"],
  [/^\/runs\/([^/]+)$/, progress, "runs"],
  [/^\/runs\/([^/]+)\/report$/, reader, "runs"],
  [/^\/runs\/([^/]+)\/changes$/, comparison, "runs"],
  [/^\/library$/, library, "library"],
  [/^\/memory$/, memory, "memory"],
  [/^\/audit$/, audit, "audit"],
  [/^\/health$/, health, "health"],
];
const MENU = ["", "runs", "library", "memory", "audit", "health"];
const screen = document.getElementById("screen");
let visit = new AbortController();

function show() {
  visit.abort();
  visit = new AbortController();
  for (const open of document.querySelectorAll("dialog:not(.gate)")) open.close();
  const { path, query } = here();
  const [pattern, build, entry] = ROUTES.find(([pattern]) => pattern.test(path)) ?? [];
  const id = decodeURIComponent(pattern?.exec(path)[1] ?? "");
  fill(document.getElementById("top"), masthead(entry));
  fill(screen, build ? build({ id, query, signal: visit.signal }) : nowhere());
  scrollTo(0, 0);
}

function masthead(current) {
  const other = language === "zh" ? "en" : "zh";
  const link = (entry) =>
    h(
      "a",
      { href: `#/${entry}`, "aria-current": entry === current ? "page" : null },
      t(`menu.${entry || "start"}`),
    );
  return [
    h("button.skip", { onclick: () => screen.focus() }, t("skip")),
    h("a.wordmark", { href: "#/" }, "Masthead"),
    h("nav", MENU.map(link)),
    h(
      "button.language",
      { lang: other, onclick: attempt(() => speak(other).then(show)) },
      other === "zh" ? "中文" : "English",
    ),
  ];
}

const nowhere = () =>
  empty("search", t("error.missing"), "", h("a.button", { href: "#/runs" }, t("runs.all")));

await speak();
addEventListener("hashchange", () => {
  show();
  screen.focus({ preventScroll: true });
});
show();
