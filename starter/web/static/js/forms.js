import { fill, h, icon } from "./dom.js";
import { t } from "./words.js";

/** While `act` runs the form is busy. If it fails, the cause is shown and the input stays. */
export function form(act, ...children) {
  const problem = h("p.problem", { role: "alert", hidden: true });
  const element = h("form", { onsubmit: submit, onkeydown: shortcut }, children);
  const last = [...element.querySelectorAll(".actions")].at(-1);
  if (last) last.before(problem);
  else element.append(problem);

  async function submit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    problem.hidden = true;
    event.submitter?.classList.add("busy");
    try {
      await act(event.submitter?.value);
    } catch (error) {
      fill(problem, icon("alert"), h("span", error.message)).hidden = false;
      problem.scrollIntoView({ block: "nearest" });
    } finally {
      element.ariaBusy = null;
      event.submitter?.classList.remove("busy");
    }
  }

  function shortcut(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      element.requestSubmit(element.querySelector("button.primary"));
    }
  }

  // A field that is folded away cannot show what is wrong with it.
  const unfold = (event) => event.target.closest("details")?.setAttribute("open", "");
  element.addEventListener("invalid", unfold, true);
  return element;
}

export const field = (label, control, hint) =>
  h("label.field", h("span.label", label), control, hint && h("span.hint", hint));

export const toggle = (label, control) => h("label.toggle", control, h("span", label));

export const checkbox = (checked) => h("input", { type: "checkbox", checked: Boolean(checked) });

/** `options` is a list of [value, label]. */
export function select(options, chosen, properties = {}) {
  const items = options.map(([value, label]) =>
    h("option", { value, selected: `${value}` === `${chosen}` }, label),
  );
  return h("select", properties, items);
}

export const button = (name, label, onclick, picture) =>
  h(`button${name}`, { type: "button", onclick }, picture && icon(picture), h("span", label));

export const iconButton = (picture, label, onclick) =>
  h("button.bare", { type: "button", onclick, title: label, "aria-label": label }, icon(picture));

export const linesOf = (control) =>
  control.value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** What this tab remembers across a reload. A full store costs only that. */
export const jotted = {
  read: (key) => JSON.parse(sessionStorage.getItem(`masthead:${key}`)),
  write(key, value) {
    try {
      sessionStorage.setItem(`masthead:${key}`, JSON.stringify(value));
    } catch {
      sessionStorage.removeItem(`masthead:${key}`);
    }
  },
  drop(prefix) {
    const keys = Object.keys(sessionStorage).filter((key) => key.startsWith(`masthead:${prefix}`));
    for (const key of keys) sessionStorage.removeItem(key);
  },
};

/** What is typed into `control` outlives a reload, and a visit to another screen. */
export function kept(key, control) {
  const property = control.type === "checkbox" ? "checked" : "value";
  control[property] = jotted.read(key) ?? control[property];
  control.addEventListener("input", () => jotted.write(key, control[property]));
  return control;
}

/** Makes `zone` take dropped files, and gives a button that opens the file chooser. */
export function filePicker(zone, label, take) {
  const input = h("input", { type: "file", multiple: true, hidden: true });
  input.addEventListener("change", () => {
    take([...input.files]);
    input.value = "";
  });
  zone.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("dropping");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("dropping"));
  zone.addEventListener("drop", async (event) => {
    zone.classList.remove("dropping");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    if (!items.length) return;
    event.preventDefault();
    const found = items.map((item) => filesIn(item.webkitGetAsEntry()) ?? item.getAsFile());
    take((await Promise.all(found)).flat(Infinity));
  });
  return [button("", label, () => input.click(), "clip"), input];
}

function filesIn(entry) {
  if (!entry) return null;
  if (entry.isFile) return new Promise((done, fail) => entry.file(done, fail));
  return filesInFolder(entry.createReader());
}

async function filesInFolder(reader) {
  const entries = await new Promise((done, fail) => reader.readEntries(done, fail));
  if (!entries.length) return [];
  const visible = entries.filter((entry) => !entry.name.startsWith("."));
  return Promise.all([...visible.map(filesIn), filesInFolder(reader)]);
}

/** A modal form, which closes once `act` has succeeded. */
export function dialog({ title, confirm, danger, act }, ...children) {
  const element = h(
    "dialog",
    { "aria-label": title, onclose: () => element.remove() },
    form(
      async (value) => {
        await act(value);
        element.close();
      },
      h("h2", title),
      children,
      h(
        ".actions",
        button("", t("dismiss"), () => element.close()),
        h("button.primary", { class: danger && "danger" }, confirm),
      ),
    ),
  );
  document.body.appendChild(element).showModal();
}
