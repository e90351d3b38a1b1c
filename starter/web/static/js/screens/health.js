import { get, post, remove } from "../api.js";
import { h, icon, outward } from "../dom.js";
import { button } from "../forms.js";
import { entitle } from "../places.js";
import { clearEveryTab } from "../sign-in.js";
import { attempt, heading, load } from "../widgets.js";
import { named, t } from "../words.js";

export function health({ signal }) {
  entitle(t("menu.health"));
  const body = h("");
  const live = () => load(body, () => post("health", {}, { signal }), findings);
  const again = button("", t("health.live"), live, "go");
  load(body, () => get("health", {}, signal), findings);
  return h(".page", heading(t("health.title"), t("health.text"), again), body);
}

function findings({ checks, temporal_ui }) {
  const faults = checks.filter(({ ok }) => !ok);
  const row = ({ name, detail, ok }) =>
    h(
      "li.row.check",
      h("p.name", named("check", name)),
      h("p.what.quiet", detail),
      h("span.badge", { class: ok ? "complete" : "failed" }, t(ok ? "health.ok" : "health.mend")),
    );
  const signOut = attempt(() => remove("session").then(clearEveryTab));
  return [
    faults.length
      ? h("p.notice.warn", icon("alert"), t("health.faults", { n: faults.length }))
      : h("p.notice.good", icon("check"), t("health.well")),
    h("ul.rows", [...faults, ...checks.filter(({ ok }) => ok)].map(row)),
    h(
      ".tools",
      temporal_ui && outward(temporal_ui, { class: "button" }, icon("out"), t("health.temporal")),
      h("a.button", { href: "docs", target: "_blank" }, icon("out"), t("health.api")),
      button("", t("health.leave"), signOut),
    ),
  ];
}
