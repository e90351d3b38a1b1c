import { get, post, remove } from "../api.js";
import { h } from "../dom.js";
import { dialog, field, form, iconButton, jotted, kept } from "../forms.js";
import { entitle, note, runPlace } from "../places.js";
import { empty, facts, heading, load, paged, searchBox } from "../widgets.js";
import { ago, named, t } from "../words.js";
import { projectChoice } from "./projects.js";

export function memory({ query, signal }) {
  entitle(t("menu.memory"));
  const wanted = { text: query.text, project: query.project };
  const page = (cursor) => get("memory", { ...wanted, cursor }, signal);
  const list = h("");
  const reload = load(list, page, (first) => {
    if (first.items.length) return paged(first, page, row);
    if (wanted.text) return empty("search", t("nothing"), t("nothing.text"));
    return empty("note", t("memory.none"), t("memory.none.text"));
  });
  const narrow = (name) => (value) => {
    note(Object.assign(wanted, { [name]: value }));
    reload();
  };

  function row(held) {
    const act = () => remove(`memory/${encodeURIComponent(held.id)}`).then(reload);
    const forget = () =>
      dialog(
        { title: t("memory.forget.title"), confirm: t("memory.forget"), danger: true, act },
        h("p", held.text),
      );
    const about = facts(
      h("b", named("remembered", held.kind)),
      named("tier", held.tier),
      held.project ?? t("projects.all"),
      held.created_at && ago(held.created_at),
      held.run_id && h("a", { href: runPlace(held.run_id) }, t("memory.run")),
    );
    return h(
      "li.row",
      h(".what", h("p", held.text), about),
      iconButton("bin", t("memory.forget"), forget),
    );
  }

  const text = kept(
    "memory.text",
    h("textarea", { rows: 2, required: true, placeholder: t("memory.example") }),
  );
  async function add() {
    await post("memory", { text: text.value, project: wanted.project || null });
    text.value = "";
    jotted.drop("memory.text");
    await reload();
  }
  return h(
    ".page",
    heading(t("menu.memory"), t("memory.text")),
    h(
      ".card.asking",
      form(
        add,
        field(t("memory.new"), text, t("memory.scope")),
        h(".actions", h("button.primary", t("memory.add"))),
      ),
    ),
    h(
      ".filters",
      searchBox(t("memory.search"), wanted.text, narrow("text")),
      projectChoice(wanted.project, narrow("project"), signal),
    ),
    list,
  );
}
