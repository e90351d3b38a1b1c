import { post, remove, runPath } from "../api.js";
import { h, icon, outward } from "../dom.js";
import { button, dialog } from "../forms.js";
import { go } from "../places.js";
import { toast } from "../widgets.js";
import { t } from "../words.js";

export function cancelButton(id) {
  const act = () => post(runPath(id, "/cancel"));
  const question = { title: t("cancel.title"), confirm: t("cancel"), danger: true, act };
  return button("", t("cancel"), () => dialog(question, h("p", t("cancel.text"))), "close");
}

export function deleteButton(id) {
  async function act() {
    await remove(runPath(id));
    toast(t("delete.done"));
    go("#/runs");
  }
  const question = { title: t("delete.title"), confirm: t("delete"), danger: true, act };
  return button(".danger", t("delete"), () => dialog(question, h("p", t("delete.text"))), "bin");
}

export const historyLink = (address) =>
  address && outward(address, { class: "button" }, icon("out"), h("span", t("run.history")));
