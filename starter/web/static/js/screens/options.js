// The fields of a run's options. Each control is named as the server names its option.

import {
  Field,
  FileButton,
  FileChips,
  Further,
  html,
  Input,
  named,
  Select,
  t,
  TextArea,
  toast,
  Toggle,
} from "../ui.js";
import { WITH_OWN_OUTLINE } from "./request.js";

const LANGUAGES = [
  ["en", "English"],
  ["zh-Hans", "简体中文"],
  ["zh-Hant", "繁體中文"],
];
const STYLES = ["numeric", "apa", "ieee", "gb-t-7714", "mla", "chicago", "harvard"];
const FORMATS = ["pdf", "docx", "html", "md", "xlsx", "bib"];

function fieldsOf({ options, set }, defaults) {
  const bound = (name) => ({ name, value: options[name], onChange: (value) => set(name, value) });
  const labelled = (name, control, more) =>
    html`<${Field} key=${name} label=${t(`option.${name}`)} ...${more}>${control}<//>`;
  const text = (name, more) =>
    labelled(name, html`<${Input} ...${bound(name)} placeholder=${defaults[name]} ...${more} />`);
  function choice(name, choices) {
    const value = options[name] ?? defaults[name] ?? choices[0][0];
    const all = choices.some(([each]) => each === value) ? choices : [...choices, [value, value]];
    return labelled(name, html`<${Select} ...${bound(name)} value=${value} options=${all} />`);
  }
  return {
    bound,
    text,
    choice,
    amount: (name, more) => text(name, { type: "number", step: "any", ...more }),
    among: (name, values) =>
      choice(
        name,
        values.map((value) => [value, named(name, value)]),
      ),
    lines: (name) =>
      labelled(name, html`<${TextArea} rows="2" ...${bound(name)} />`, {
        class: "span",
        hint: t("option.lines"),
      }),
    flag: (name, label = t(`option.${name}`)) => html`
      <${Toggle} name=${name} label=${label} checked=${options[name] ?? defaults[name]} onChange=${bound(name).onChange} />
    `,
  };
}

export function UsualOptions({ request, defaults, projects, means }) {
  const { among, amount, bound, choice, flag, text } = fieldsOf(request, defaults);
  const hasOutline = request.options.shape in WITH_OWN_OUTLINE;
  const isUsual = (request.options.shape ?? defaults.shape) === "report";
  const open = ([file]) =>
    textOf(file).then(
      (text) => request.set("outline", text),
      () => toast(t("option.outline.not_text", { name: file.name }), true),
    );
  const ownOutline = html`
    <div class="own-outline">
      <${Field} label=${t("option.outline")} hint=${t("option.outline.hint")}>
        <${TextArea} class="code" required rows="8" placeholder=${t("option.outline.example")} ...${bound("outline")} />
      <//>
      <${FileButton} multiple=${false} accept=".md,.markdown,.txt" onFiles=${open}>${t("option.outline.open")}<//>
    </div>
  `;
  return html`
    <div class="usual">
      <div class="fields">
        ${among("shape", ["report", "memo", ...Object.keys(WITH_OWN_OUTLINE)])}
        ${among("depth", ["quick", "standard", "deep"])}
        ${amount("sections", { disabled: hasOutline, placeholder: isUsual ? defaults.sections : "" })}
        ${choice("language", [["", t("option.language.own")], ...LANGUAGES])}
        ${text("project", { list: "projects", autocomplete: "off" })}
        <datalist id="projects">${projects.map((name) => html`<option value=${name} />`)}</datalist>
      </div>
      ${hasOutline && ownOutline}
      <div class="toggles">
        ${flag("web")}
        ${means?.library > 0 && flag("library", t("option.library.count", { n: means.library }))}
        ${flag("approve")}${flag("clarify")}
      </div>
    </div>
  `;
}

/** Fails on any other encoding than UTF-8 or Notepad's UTF-16, where a guess could garble it. */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}

export function FurtherOptions({ request, defaults, children }) {
  const { among, amount, flag, lines, text } = fieldsOf(request, defaults);
  const group = (name, ...fields) =>
    html`<fieldset><legend class="label">${t(`options.${name}`)}</legend>${fields}</fieldset>`;
  return html`
    <${Further} label=${t("options.further")}>
      ${group("writing", lines("guidelines"), amount("words"), among("edition", ["full", "brief"]))}
      ${group(
        "sources",
        lines("urls"),
        lines("share"),
        text("domains", { placeholder: "iea.org, who.int" }),
        text("exclude_domains"),
        text("since", { type: "date" }),
        text("until", { type: "date" }),
        html`<div class="span">${flag("fresh")}</div>`,
      )}
      ${group(
        "limits",
        amount("budget"),
        amount("max_tokens"),
        text("read", { placeholder: defaults.read ?? "500k" }),
        text("deadline", { placeholder: "10m" }),
      )}
      ${group(
        "files",
        html`<${Formats} request=${request} usual=${defaults.formats} />`,
        among("style", STYLES),
        among("paper", ["a4", "letter"]),
        text("mark", { placeholder: defaults.mark || t("option.mark.example") }),
        text("id", { autocomplete: "off" }),
        html`<${Template} request=${request} />`,
      )}
      ${children}
    <//>
  `;
}

function Formats({ request: { options, set }, usual }) {
  const chosen = options.formats ?? usual;
  const switched = (name) => (isOn) =>
    set(
      "formats",
      FORMATS.filter((each) => (each === name ? isOn : chosen.includes(each))),
    );
  const toggle = (name) =>
    html`<${Toggle} label=${t(`format.${name}`)} checked=${chosen.includes(name)} onChange=${switched(name)} />`;
  return html`
    <div class="span" role="group" aria-label=${t("option.formats")}>
      <span class="label">${t("option.formats")}</span><div class="toggles">${FORMATS.map(toggle)}</div>
    </div>
  `;
}

function Template({ request: { templates, setTemplates, reuse, setReuse } }) {
  function choose(files) {
    setTemplates(files);
    if (reuse.template) setReuse({ ...reuse, template: false });
  }
  const shown = reuse.template ? [{ name: t("option.template.earlier") }] : templates;
  return html`
    <div class="span template">
      <${FileButton} name="template" multiple=${false} accept=".docx" onFiles=${choose}>${t("option.template")}<//>
      <${FileChips} files=${shown} onRemove=${() => choose([])} />
    </div>
  `;
}
