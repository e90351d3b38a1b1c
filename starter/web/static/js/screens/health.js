// What `masthead doctor` finds, and a way to start what has stopped.

import { clearEveryTab } from "../sign-in.js";
import {
  Button,
  Detail,
  get,
  Heading,
  html,
  Icon,
  Loaded,
  named,
  Notice,
  Outward,
  post,
  remove,
  say,
  t,
  useEffect,
  useLoad,
  useState,
  useTitle,
} from "../ui.js";

const POLL_MILLISECONDS = 5000;
const CAN_BE_STARTED = ["service_stopped", "service_crashed"];

export function Health() {
  useTitle(t("menu.health"));
  const health = useLoad((signal) => get("health", {}, signal));
  const [trials, setTrials] = useState([]);
  // A page that is left open must not go on saying that all is well.
  useEffect(() => {
    const timer = !health.busy && setTimeout(health.reload, POLL_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [health.busy]);

  async function tryProviders() {
    const { checks } = await post("health");
    setTrials(checks.filter(({ name }) => name.startsWith("live ")));
  }
  const start = () => post("services").then(health.reload);
  const signOut = () => remove("session").then(clearEveryTab);
  const temporal = health.data?.temporal_ui;
  return html`<div class="page">
    <${Heading} title=${t("health.title")} text=${t("health.text")}>
      <${Button} icon="go" onClick=${tryProviders}>${t("health.live")}<//>
    <//>
    <${Loaded} of=${health}>
      ${({ checks }) => html`<${Findings} checks=${[...trials, ...checks]} onStart=${start} />`}
    <//>
    <div class="tools foot">
      ${temporal &&
      html`<${Outward} class="button" href=${temporal}><${Icon} name="out" />${t("health.temporal")}<//>`}
      <a class="button" href="docs" target="_blank"><${Icon} name="out" />${t("health.api")}</a>
      <${Button} onClick=${signOut}>${t("health.leave")}<//>
    </div>
  </div>`;
}

function Findings({ checks, onStart }) {
  const faults = checks.filter(({ ok }) => !ok);
  const row = ({ name, said, ok }) =>
    html`<li class="row check">
      <p class="name">${named("check", name)}</p>
      <div class="what quiet"><p>${say(said)}</p><${Detail} text=${said.values.detail} /></div>
      <span class="badge ${ok ? "complete" : "failed"}">${t(ok ? "health.ok" : "health.mend")}</span>
    </li>`;
  return html`
    ${faults.length
      ? html`<${Notice} kind="warn" class="remedy">
          <div>${t("health.faults", { n: faults.length })}</div>
          ${faults.some(({ said }) => CAN_BE_STARTED.includes(said.kind)) &&
          html`<${Button} onClick=${onStart}>${t("health.start")}<//>`}
        <//>`
      : html`<${Notice} kind="good" icon="check">${t("health.well")}<//>`}
    <ul class="rows">${[...faults, ...checks.filter(({ ok }) => ok)].map(row)}</ul>
  `;
}
