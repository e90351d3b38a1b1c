// A run's options. A field that is left blank leaves the matter to the server's settings.

import { h, icon } from "../dom.js";
import { checkbox, field, kept, linesOf, select, toggle } from "../forms.js";
import { named, t } from "../words.js";

const LANGUAGES = [
  ["en", "English"],
  ["zh-Hans", "简体中文"],
  ["zh-Hant", "繁體中文"],
];
const STYLES = ["numeric", "apa", "ieee", "gb-t-7714", "mla", "chicago", "harvard"];

export function optionFields(defaults, projects) {
  const [readers, controls] = [{}, {}];
  function option(name, control, read = () => control.value.trim()) {
    readers[name] = () => read(control);
    controls[name] = control;
    return kept(`start.${name}`, control);
  }
  const labelled = (name, control, hint) => field(t(`option.${name}`), control, hint);
  const text = (name, properties) => labelled(name, option(name, h("input", properties)));
  const amount = (name, properties) => {
    const control = h("input", { type: "number", placeholder: defaults[name], ...properties });
    return labelled(
      name,
      option(name, control, ({ value }) => value && Number(value)),
    );
  };
  const choice = (name, choices) => labelled(name, option(name, select(choices, defaults[name])));
  const among = (name, values) =>
    choice(
      name,
      values.map((value) => [value, named(name, value)]),
    );
  const flag = (name) =>
    toggle(
      t(`option.${name}`),
      option(name, checkbox(defaults[name]), ({ checked }) => checked),
    );
  const lines = (name) =>
    labelled(name, option(name, h("textarea", { rows: 2 }), linesOf), t("option.lines"));
  const group = (name, ...fields) => h("fieldset", h("legend.label", t(`options.${name}`)), fields);
  const template = h("input", { type: "file", accept: ".docx" });

  const usual = h(
    ".usual",
    h(
      ".fields",
      among("depth", ["quick", "standard", "deep"]),
      amount("sections", { min: 1, max: 40 }),
      choice("language", [["", t("option.language.own")], ...LANGUAGES]),
      text("project", { list: "projects", placeholder: defaults.project }),
      h(
        "datalist",
        { id: "projects" },
        projects.map((value) => h("option", { value })),
      ),
    ),
    h(".toggles", flag("web"), flag("approve"), flag("clarify")),
  );
  const further = h(
    "details.further",
    h("summary", icon("right"), t("options.further")),
    group(
      "writing",
      h(".span", lines("guidelines")),
      amount("words", { min: 30, max: 60000 }),
      among("edition", ["full", "brief"]),
    ),
    group(
      "sources",
      h(".span", lines("urls")),
      h(".span", lines("share")),
      text("domains", { placeholder: "iea.org, who.int" }),
      text("exclude_domains"),
      text("since", { type: "date" }),
      text("until", { type: "date" }),
      h(".span", flag("fresh")),
    ),
    group(
      "limits",
      amount("budget", { min: 0.001, step: "any" }),
      text("read", { placeholder: "500k" }),
      text("deadline", { placeholder: "10m" }),
    ),
    group(
      "files",
      among("style", STYLES),
      among("paper", ["a4", "letter"]),
      text("mark", { placeholder: t("option.mark.example") }),
      labelled("template", template),
    ),
    h("button.primary.again", t("start.submit"), icon("go")),
  );

  function values() {
    const all = Object.entries(readers).map(([name, read]) => [name, read()]);
    const isChosen = ([name, value]) => value.length !== 0 && value !== defaults[name];
    return Object.fromEntries(all.filter(isChosen));
  }

  /** A refusal that starts with an option's name leads to its field, under its label. */
  function blame(refusal) {
    const [, name, reason] = /^(\w+): (.*)/s.exec(refusal.message) ?? [];
    if (!controls[name]) throw refusal;
    further.open ||= further.contains(controls[name]);
    controls[name].focus({ preventScroll: true });
    throw new Error(`${t(`option.${name}`)}: ${reason}`);
  }
  return { usual, further, values, blame, template: () => template.files[0] };
}
