import { get, post, remove } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { dialog, field, filePicker, form, iconButton, kept, select } from "../forms.js";
import { entitle, go, note, runPlace } from "../places.js";
import { passageView } from "./old-passage.js";
import {
  attempt,
  badge,
  empty,
  facts,
  grid,
  heading,
  load,
  paged,
  searchBox,
  tabs,
  toast,
} from "../widgets.js";
import { named, t } from "../words.js";

const POLL_MILLISECONDS = 1500;
const ROWS_SHOWN = 500;

export function library({ query, signal }) {
  entitle(t("menu.library"));
  const page = h(".page");
  const fetch = () => Promise.all([get("defaults", {}, signal), get("projects", {}, signal)]);
  load(page, fetch, ([defaults, projects]) => {
    const project = query.project || defaults.project;
    const scoped = (path, more) => get(path, { project, ...more }, signal);
    const [tableList, queryForm] = [h(""), sql(project)];
    const reloadTables = load(
      tableList,
      () => scoped("library/tables"),
      (all) => tables(all, queryForm),
    );
    const views = tabs(
      {
        documents: [t("library.documents"), documents(project, scoped, reloadTables, signal)],
        search: [t("library.search"), search(query.text, scoped)],
        tables: [t("library.tables"), tableList],
      },
      query.text && "search",
    );
    const onchange = ({ target }) =>
      go(`#/library?project=${encodeURIComponent(target.value.trim())}`);
    return [
      heading(
        t("menu.library"),
        t("library.text"),
        field(t("option.project"), h("input", { value: project, list: "projects", onchange })),
        h(
          "datalist",
          { id: "projects" },
          projects.map((value) => h("option", { value })),
        ),
      ),
      views.bar,
      views.panes,
    ];
  });
  return page;
}

function documents(project, scoped, onsettled, signal) {
  const [zone, list] = [h(".dropzone"), h("")];
  let [chosen, timer, wasReading] = [[], undefined, false];
  const page = (cursor) => scoped("library", { cursor });
  const reload = load(list, page, (first) => {
    const isReading = first.items.some(({ state }) => state === "pending");
    clearTimeout(timer);
    if (isReading) timer = setTimeout(() => signal.aborted || reload(), POLL_MILLISECONDS);
    else if (wasReading) onsettled();
    wasReading = isReading;
    return first.items.length
      ? paged(first, page, row)
      : empty("file", t("library.none"), t("library.none.text"));
  });

  function row(stored) {
    async function act() {
      await remove("library", { project, document: stored.path });
      reload();
      onsettled();
    }
    const label = t("remove.named", { name: stored.name });
    const origin = stored.path.startsWith("/") ? stored.path : t("library.uploaded");
    const confirm = attempt(async () => {
      const runs = await scoped("library/runs", { document: stored.path });
      const link = (id) => h("li", h("a", { href: runPlace(id), target: "_blank" }, id));
      dialog(
        { title: label, confirm: t("remove"), danger: true, act },
        facts(origin),
        h("p", t("library.remove")),
        runs.length > 0 && [h("p", t("library.remove.runs")), h("ul", runs.map(link))],
      );
    });
    const size = stored.state === "indexed" && t("library.passages", { n: stored.passages });
    return h(
      "li.row",
      icon("file"),
      h(".what", h("p.name", stored.name), facts(origin, size, stored.reason)),
      badge("document", stored.state),
      iconButton("bin", label, confirm),
    );
  }

  async function upload(files, if_exists) {
    const body = new FormData();
    for (const file of files) body.append("files", file);
    const look = setTimeout(reload, POLL_MILLISECONDS);
    const sent = post("library", body, { query: { project, if_exists } });
    const { skipped } = await sent.finally(() => clearTimeout(look));
    for (const { name, reason } of skipped.slice(0, 5)) toast(`${name}: ${reason}`, true);
    wasReading = true;
    await reload();
  }

  function askWhichToKeep(files) {
    const ways = ["keep_both", "replace"].map((way) => [way, named("library.taken", way)]);
    const choice = select(ways, "keep_both");
    const act = () => upload(files, choice.value);
    dialog(
      { title: t("library.taken"), confirm: t("library.add"), act },
      field(t("library.taken.text"), choice),
    );
  }

  const uploading = form(async () => {
    const files = chosen;
    await upload(files).catch((refusal) => {
      if (refusal.status !== 409) throw refusal;
      askWhichToKeep(files);
    });
  }, zone);
  const picker = filePicker(zone, t("library.add"), (files) => {
    chosen = files;
    uploading.requestSubmit();
  });
  fill(zone, icon("upload"), h("i.spinner"), h("p", t("library.drop")), picker);
  return [uploading, list];
}

function search(first, scoped) {
  const results = h("");
  const hit = ({ source, locator, text }) =>
    h("li.hit", facts(h("b", source), locator), passageView(text, { place: locator }));
  function look(text) {
    note({ text });
    const list = h("");
    if (!text) return fill(results, empty("search", t("library.look"), t("library.look.text")));
    fill(results, list);
    load(
      list,
      () => scoped("library/search", { text }),
      (hits) =>
        hits.length
          ? h("ul.rows", hits.map(hit))
          : empty("search", t("nothing"), t("nothing.text")),
    );
  }
  look(first);
  return [h(".filters", searchBox(t("library.search"), first, look)), results];
}

function sql(project) {
  const statement = kept(
    "library.sql",
    h("textarea.code", { rows: 3, required: true, spellcheck: "false" }),
  );
  const result = h(".result");
  async function run() {
    const { columns, rows, notes } = await post(
      "library/query",
      { sql: statement.value },
      { query: { project } },
    );
    const cells = rows.slice(0, ROWS_SHOWN).map((row) => row.map((value) => `${value ?? ""}`));
    const count = t(rows.length > ROWS_SHOWN ? "library.first" : "library.rows", {
      n: rows.length,
      shown: ROWS_SHOWN,
    });
    fill(
      result,
      [count, ...notes].map((line) => h("p.hint", line)),
      grid(columns, cells),
    );
  }
  const view = [
    form(
      run,
      field(t("library.sql"), statement, t("library.sql.text")),
      h(".actions", h("button.primary", t("library.run"))),
    ),
    result,
  ];
  return { view, statement };
}

function tables(all, { view, statement }) {
  if (!all.length) return empty("table", t("library.untabled"), t("library.untabled.text"));
  function row({ name, source, rows, columns }) {
    function peek() {
      statement.value = `SELECT * FROM "${name}" LIMIT 20`;
      statement.form.requestSubmit();
      statement.focus();
    }
    const column = (each) => h("li", each.name, h("span.hint", named("type", each.type)));
    return h(
      "li.row",
      icon("table"),
      h(
        ".what",
        h("p.name", name),
        facts(source, t("library.rows", { n: rows })),
        h("ul.chips", columns.map(column)),
      ),
      iconButton("go", t("library.peek", { name }), peek),
    );
  }
  return [h("ul.rows", all.map(row)), view];
}
