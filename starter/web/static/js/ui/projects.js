import { get } from "../api.js";
import { t } from "../words.js";
import { Select } from "./controls.js";
import { html } from "./html.js";
import { useLoad } from "./loading.js";

/** A choice of one project or all. If the names cannot be had, the list beside it says why. */
export function ProjectChoice({ value, onChange }) {
  const { data = [] } = useLoad((signal) => get("projects", {}, signal));
  const names = [...new Set([...data, value].filter(Boolean))];
  const options = [["", t("projects.all")], ...names.map((name) => [name, name])];
  return html`
    <${Select} aria-label=${t("option.project")} options=${options} value=${value} onChange=${onChange} />
  `;
}
