import { get } from "../api.js";
import { h } from "../dom.js";
import { select } from "../forms.js";
import { t } from "../words.js";

/** A choice of one project or all. If the names cannot be had, the list beside it says why. */
export function projectChoice(chosen, onchange, signal) {
  const first = [["", t("projects.all")], ...(chosen ? [[chosen, chosen]] : [])];
  const control = select(first, chosen ?? "", {
    "aria-label": t("option.project"),
    onchange: () => onchange(control.value),
  });
  const add = (name) => name !== chosen && control.append(h("option", { value: name }, name));
  get("projects", {}, signal).then(
    (names) => names.forEach(add),
    () => {},
  );
  return control;
}
