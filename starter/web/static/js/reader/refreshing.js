// Refreshes a report now, or at intervals.

import {
  Dialog,
  Field,
  go,
  html,
  moment,
  post,
  put,
  remove,
  runPath,
  runPlace,
  Select,
  t,
  toast,
  useState,
} from "../ui.js";
import { useReport } from "./state.js";

export function RefreshDialog({ onClose }) {
  const { runId, run, version, showVersion } = useReport();
  const [when, setWhen] = useState("now");
  const choices = ["now", "1d", "7d", "30d", ...(run.next_refresh ? ["stop"] : [])];

  async function act() {
    if (when === "now") {
      await post(runPath(runId, "/refresh"));
      return go(runPlace(runId));
    }
    if (when === "stop") await remove(runPath(runId, "/schedule"));
    else await put(runPath(runId, "/schedule"), { every: when });
    toast(t(when === "stop" ? "refresh.stopped" : "refresh.scheduled"));
    await showVersion(version);
  }
  const due = run.next_refresh && t("refresh.next", { date: moment(run.next_refresh) });
  const options = choices.map((name) => [name, t(`refresh.${name}`)]);
  return html`<${Dialog}
    title=${t("refresh.title")}
    confirm=${t("refresh.confirm")}
    act=${act}
    onClose=${onClose}
  >
    <p class="quiet">${t("refresh.text")}</p>
    <${Field} label=${t("refresh.when")} hint=${due}>
      <${Select} options=${options} value=${when} onChange=${setWhen} />
    <//>
  <//>`;
}
