import { get, post } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { filePicker, form, iconButton, jotted, kept } from "../forms.js";
import { entitle, go, runPlace } from "../places.js";
import { load, toast } from "../widgets.js";
import { t } from "../words.js";
import { optionFields } from "./options.js";
import { runRow } from "./runs.js";

let files = []; // Outside the screen, so that they outlive a change of language.

const identity = (file) => [file.name, file.size, file.lastModified].join();

export function start({ signal }) {
  entitle(t("menu.start"));
  const [asking, recent] = [h(""), h("section.recent")];
  const defaults = () => Promise.all([get("defaults", {}, signal), get("projects", {}, signal)]);
  load(asking, defaults, (found) => composer(...found));
  load(recent, () => get("runs", { limit: 4 }, signal), recentRuns);
  return h(".page.start", h("h1", t("start.title")), h("p.lead", t("start.lead")), asking, recent);
}

/** Fills the form with an earlier run's request. Its files stay on the server until Start. */
export function startLike(runId, { options, files: names, has_template: template }) {
  jotted.drop("start.");
  files = [];
  for (const [name, value] of Object.entries(options)) {
    const joint = name.endsWith("domains") ? ", " : "\n";
    jotted.write(`start.${name}`, Array.isArray(value) ? value.join(joint) : value);
  }
  const { formats, max_tokens } = options; // The form has no fields for these.
  jotted.write("start.earlier", {
    formats,
    max_tokens,
    reuse: { run_id: runId, files: names, template },
  });
}

function composer(defaults, projects) {
  const question = kept(
    "start.question",
    h("textarea.question", {
      required: true,
      rows: 3,
      placeholder: t("start.placeholder"),
      "aria-label": t("start.question"),
    }),
  );
  const options = optionFields(defaults, projects);
  const [card, attached, privacy] = [h(".card.composer"), h("ul.chips"), h("p.hint.privacy")];
  const earlier = jotted.read("start.earlier");

  function attach(chosen) {
    files = [...new Map(chosen.map((file) => [identity(file), file])).values()];
    const without = (file) => () => {
      if (file.isReused) {
        earlier.reuse.files = earlier.reuse.files.filter((name) => name !== file.name);
        jotted.write("start.earlier", earlier);
      }
      attach(files.filter((other) => other !== file));
    };
    const chip = (file) =>
      h(
        "li",
        icon("file"),
        h("span", file.name),
        iconButton("close", t("remove.named", { name: file.name }), without(file)),
      );
    const reused = (earlier?.reuse.files ?? []).map((name) => ({ name, isReused: true }));
    const all = [...reused, ...files];
    fill(attached, all.map(chip));
    fill(privacy, all.length > 0 && (options.values().web ?? defaults.web) && t("start.privacy"));
  }

  async function submit() {
    const request = JSON.stringify({ ...earlier, question: question.value, ...options.values() });
    const body = new FormData();
    body.append("request", request);
    for (const file of files) body.append("files", file);
    if (options.template()) body.append("template", options.template());
    const sent = JSON.stringify([request, files.map(identity)]);
    const headers = { "Idempotency-Key": keyFor(sent) };
    const run = await post("runs", body, { headers }).catch(options.blame);
    for (const warning of run.warnings.slice(0, 5)) toast(warning, true);
    jotted.drop("start.");
    files = [];
    go(runPlace(run.run_id));
  }

  fill(
    card,
    question,
    attached,
    privacy,
    h(
      ".bar",
      filePicker(card, t("start.attach"), (chosen) => attach([...files, ...chosen])),
      h("span.hint.desk", t("start.drop")),
      h("button.primary", t("start.submit"), icon("go")),
    ),
  );
  const element = form(submit, card, h(".actions"), options.usual, options.further);
  element.addEventListener("change", () => attach(files));
  attach(files);
  if (matchMedia("(pointer: fine)").matches) setTimeout(() => question.focus());
  return element;
}

/** The same request has the same key, so trying again after a lost answer starts no second run. */
function keyFor(request) {
  const last = jotted.read("start.key");
  if (last?.request === request) return last.key;
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  jotted.write("start.key", { request, key });
  return key;
}

function recentRuns(page) {
  if (page.items.length) {
    return [
      h("header", h("h2.label", t("start.recent")), h("a", { href: "#/runs" }, t("runs.all"))),
      h("ul.rows", page.items.map(runRow)),
    ];
  }
  const step = (n) => h("li", h("h3", t(`start.how${n}`)), h("p", t(`start.how${n}.text`)));
  return h("ol.how", [1, 2, 3].map(step));
}
