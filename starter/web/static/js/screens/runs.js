import { get } from "../api.js";
import { h, icon } from "../dom.js";
import { entitle, note, runPlace } from "../places.js";
import { badge, empty, facts, heading, load, paged, searchBox } from "../widgets.js";
import { ago, projectName, t } from "../words.js";
import { projectChoice } from "./projects.js";

export function runs({ query, signal }) {
  entitle(t("menu.runs"));
  const wanted = { text: query.text, project: query.project };
  const page = (cursor) => get("runs", { ...wanted, cursor }, signal);
  const list = h("");
  const reload = load(list, page, (first) => {
    if (first.items.length) return paged(first, page, runRow);
    if (wanted.text || wanted.project) return empty("search", t("nothing"), t("nothing.text"));
    const begin = h("a.button.primary", { href: "#/" }, t("runs.first"));
    return empty("file", t("runs.none"), t("runs.none.text"), begin);
  });
  const narrow = (name) => (value) => {
    note(Object.assign(wanted, { [name]: value }));
    reload();
  };
  return h(
    ".page",
    heading(t("menu.runs"), "", h("a.button.primary", { href: "#/" }, icon("plus"), t("runs.new"))),
    h(
      ".filters",
      searchBox(t("runs.search"), wanted.text, narrow("text")),
      projectChoice(wanted.project, narrow("project"), signal),
    ),
    list,
  );
}

export function runRow(run) {
  const about = facts(
    ago(run.created_at),
    projectName(run.project),
    run.version > 1 && t("version", { n: run.version }),
  );
  const asked = run.title && run.title !== run.question && h("p.asked", run.question);
  return h(
    "li",
    h(
      "a.row",
      { href: runPlace(run.run_id) },
      h(".what", h("h3", run.title || run.question), asked, about),
      badge("status", run.status),
    ),
  );
}
