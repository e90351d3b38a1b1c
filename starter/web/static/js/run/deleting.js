import { Button, confirm, dropDrafts, go, html, remove, runPath, t, toast } from "../ui.js";

export function DeleteButton({ id }) {
  async function act() {
    await remove(runPath(id));
    await dropDrafts(`run.${id}.`);
    toast(t("delete.done"));
    go("#/runs");
  }
  const question = { title: t("delete.title"), text: t("delete.text"), confirm: t("delete") };
  const ask = () => confirm({ ...question, danger: true, act });
  return html`<${Button} class="danger" icon="bin" onClick=${ask}>${t("delete")}<//>`;
}
