import { post, put, remove, request, runPath } from "../api.js";
import { h, icon } from "../dom.js";
import { button, dialog, field, jotted, kept, select } from "../forms.js";
import { go, runPlace } from "../places.js";
import { deleteButton, historyLink } from "../run/actions.js";
import { attempt, menu, toast } from "../widgets.js";
import { dollars, moment, t } from "../words.js";
import { anchored } from "./article.js";

const FORMATS = ["pdf", "docx", "html", "md", "xlsx", "bib", "json"];

export function toolbar(run, reading, article) {
  const [id, version] = [run.run_id, reading.report.version];
  const link = (picture, label, href, hint) =>
    h("a.button", { href }, icon(picture), h("span", label), hint && h("span.hint", hint));
  const jump = (element) =>
    button("", element.textContent, () =>
      anchored(article, element.dataset.anchor).scrollIntoView(),
    );
  const headings = [...article.querySelectorAll("h2[data-anchor]")];
  const versionLink = (each) =>
    h(
      "a.button",
      {
        href: runPlace(id, "/report", { version: each.version }),
        "aria-current": each.version === version,
      },
      h("span", t("version", { n: each.version })),
      h("span.hint", moment(each.created_at)),
    );
  return h(
    ".toolbar",
    headings.length > 0 && menu(t("reader.contents"), "list", headings.map(jump)),
    run.versions.length > 1 &&
      menu(
        t("version", { n: version }),
        "copy",
        run.versions.toReversed().map(versionLink),
        h("hr"),
        link("copy", t("compare"), runPlace(id, "/changes", { after: Math.max(2, version) })),
      ),
    h(".spacer"),
    menu(
      t("reader.download"),
      "download",
      FORMATS.map((format) => downloadButton(reading, format)),
    ),
    menu(
      t("reader.more"),
      "more",
      button("", t("refresh.open"), () => refreshDialog(run), "again"),
      button("", t("redo.open"), () => redoDialog(id, reading), "pen"),
      h("hr"),
      link("list", t("reader.made"), runPlace(id, "", { stay: 1 }), dollars(run.usage.cost_usd)),
      historyLink(run.history_url),
      h("hr"),
      deleteButton(id),
    ),
  );
}

/** Not a plain link, under which a refusal would be saved as if it were the report. */
function downloadButton({ title, report: { run_id: id, version } }, format) {
  async function save() {
    const slow = setTimeout(() => toast(t("reader.preparing")), 600);
    const path = runPath(id, `/report.${format}`);
    const response = await request("GET", path, { query: { version } }).finally(() =>
      clearTimeout(slow),
    );
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: `${title.slice(0, 80)}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  return h(
    "button",
    { onclick: attempt(save) },
    h("span", t(`format.${format}`)),
    h("span.hint", `.${format}`),
  );
}

export function redoDialog(id, reading, chosen = "1") {
  const choices = reading.parts.map(({ name, heading }) => [name, heading || t(`part.${name}`)]);
  const section = select(choices, chosen);
  const instruction = kept(
    `redo.${id}`,
    h("textarea", { rows: 3, required: true, autofocus: true, placeholder: t("redo.example") }),
  );
  async function act() {
    await post(runPath(id, "/redo"), { section: section.value, instruction: instruction.value });
    jotted.drop(`redo.${id}`);
    go(runPlace(id));
  }
  dialog(
    { title: t("redo.title"), confirm: t("redo"), act },
    h("p.quiet", t("redo.text")),
    field(t("redo.section"), section),
    field(t("redo.instruction"), instruction),
  );
}

function refreshDialog(run) {
  const id = run.run_id;
  const choices = ["now", "1d", "7d", "30d", ...(run.next_refresh ? ["stop"] : [])];
  const when = select(
    choices.map((name) => [name, t(`refresh.${name}`)]),
    "now",
  );
  async function act() {
    if (when.value === "now") {
      await post(runPath(id, "/refresh"));
      return go(runPlace(id));
    }
    if (when.value === "stop") await remove(runPath(id, "/schedule"));
    else await put(runPath(id, "/schedule"), { every: when.value });
    toast(t(when.value === "stop" ? "refresh.stopped" : "refresh.scheduled"));
    go(location.hash);
  }
  dialog(
    { title: t("refresh.title"), confirm: t("refresh.confirm"), act },
    h("p.quiet", t("refresh.text")),
    field(
      t("refresh.when"),
      when,
      run.next_refresh && t("refresh.next", { date: moment(run.next_refresh) }),
    ),
  );
}
