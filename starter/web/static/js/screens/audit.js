import { post } from "../api.js";
import { fill, h, outward, siteOf } from "../dom.js";
import { checkbox, field, filePicker, form, jotted, kept, toggle } from "../forms.js";
import { entitle } from "../places.js";
import { passageView } from "./old-passage.js";
import { badge, heading, skeleton, tabs } from "../widgets.js";
import { t } from "../words.js";

const STATUSES = ["unsupported", "unreadable", "unchecked", "uncited", "supported"];

export function audit() {
  entitle(t("menu.audit"));
  const text = kept(
    "audit.text",
    h("textarea.code.long", { rows: 9, required: true, placeholder: t("audit.example") }),
  );
  const byModel = kept("audit.model", checkbox(true));
  const [card, result] = [
    h(".card.asking"),
    h("section.findings", findings(jotted.read("audit.result"))),
  ];

  async function check() {
    fill(result, h("p.hint", t("audit.waiting")), skeleton());
    try {
      const found = await post("check", { markdown: text.value, by_model: byModel.checked });
      jotted.write("audit.result", found);
      fill(result, findings(found)).scrollIntoView();
    } catch (error) {
      fill(result);
      throw error;
    }
  }

  const picker = filePicker(card, t("audit.file"), async ([file]) => {
    text.value = await file.text();
    text.dispatchEvent(new Event("input"));
  });
  Object.assign(picker[1], { multiple: false, accept: ".md,.markdown,.txt" });
  fill(
    card,
    form(
      check,
      field(t("audit.report"), text),
      toggle(t("audit.model"), byModel),
      h(".actions.apart", picker, h("button.primary", t("audit.check"))),
    ),
  );
  return h(".page", heading(t("audit.title"), t("audit.text")), card, result);
}

function findings(found) {
  if (!found) return null;
  const pane = (label, claims) => [label, h("ul.rows", claims.map(row)), claims.length];
  const groups = STATUSES.map((status) => [
    status,
    found.claims.filter((claim) => claim.status === status),
  ]);
  const views = tabs({
    all: pane(t("audit.all"), found.claims),
    ...Object.fromEntries(
      groups
        .filter(([, claims]) => claims.length)
        .map(([status, claims]) => [status, pane(t(`audited.${status}`), claims)]),
    ),
  });
  return [found.note && h("p.notice.warn", found.note), views.bar, views.panes];
}

function row({ text, status, reason, url, passage, quote }) {
  const at = quote ? passage.indexOf(quote) : -1;
  const start = [...passage.slice(0, at)].length;
  return h(
    "li.hit",
    h("header", badge("audited", status), url && outward(url, siteOf(url))),
    h("p.claimed", text),
    status !== "uncited" && reason && h("p.hint", reason),
    passage && passageView(passage, { words: at < 0 ? [] : [[start, start + [...quote].length]] }),
  );
}
