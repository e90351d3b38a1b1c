// Why a run has stopped, and the way on.

import { startLike } from "../screens/request.js";
import {
  Button,
  Detail,
  dollars,
  Field,
  Form,
  get,
  go,
  html,
  Icon,
  Input,
  knows,
  number,
  post,
  runPath,
  say,
  Submit,
  t,
  toast,
  useState,
} from "../ui.js";

const LATE = ["late_outline", "late_sections"];
const LEAST_RAISED_SECONDS = 300;

export function Stopped({ run, onResumed = () => go(location.hash) }) {
  const { cap_needed: need, cause } = run;
  const isLate = LATE.includes(cause?.kind);
  const state = run.remedy === "raise_limit" ? "capped" : isLate ? "late" : run.status;
  const [typed, setTyped] = useState({});
  const caps = state === "parked" ? {} : { ...suggestedCaps(run, isLate), ...typed };

  async function resume() {
    const given = Object.entries(caps).filter(
      ([name, value]) => value && value !== asTyped(run, name),
    );
    const body = given.map(([name, value]) => [name, name === "deadline" ? value : Number(value)]);
    const answer = await post(runPath(run.run_id, "/resume"), Object.fromEntries(body));
    for (const notice of answer.notices) toast(say(notice), true);
    setTyped({});
    await onResumed();
  }

  function field([name, value]) {
    const least = name === need?.cap ? need.least : 0;
    const kind = name === "deadline" ? {} : { type: "number", min: least, step: "any" };
    return html`
      <${Field} key=${name} label=${t(`option.${name}`)}>
        <${Input} ...${kind} required value=${value} onChange=${(text) => setTyped({ ...typed, [name]: text })} />
      <//>
    `;
  }
  const isHalted = !["cancelled", "partial"].includes(state);
  return html`
    <section class="card asking ${isHalted ? "halted" : ""}">
      <h2>${isHalted && html`<${Icon} name="alert" />`}${t(`stopped.${state}`)}</h2>
      ${need ? html`<${Need} run=${run} />` : isHalted && state !== "capped" && html`<${Cause} cause=${cause} />`}
      <p class="quiet">${remedyOf(run) ?? t(`stopped.${state}.text`)}</p>
      <${Form} act=${resume} actions=${html`<${Submit}>${t("resume")}<//>`}>
        <div class="fields">${Object.entries(caps).map(field)}</div>
      <//>
    </section>
  `;
}

/** The run's caps as they would be typed, with the one that stopped it raised. */
function suggestedCaps(run, isLate) {
  const names = Object.keys(run.caps).filter((name) => run.caps[name]);
  const caps = Object.fromEntries(names.map((name) => [name, asTyped(run, name)]));
  if (run.cap_needed) caps[run.cap_needed.cap] = `${run.cap_needed.likely}`;
  if (isLate) caps.deadline = span(Math.max(3 * run.caps.deadline, LEAST_RAISED_SECONDS));
  return caps;
}

const asTyped = ({ caps }, name) => (name === "deadline" ? span(caps[name]) : `${caps[name]}`);

const span = (seconds) => (seconds % 60 ? `${seconds}s` : `${seconds / 60}m`);

function Need({ run: { cap_needed: need, caps } }) {
  const exactly = (amount) =>
    amount < 0.1 ? `$${Number(amount.toPrecision(2))}` : dollars(amount);
  const shown = need.cap === "budget" ? exactly : number;
  const amounts = { ...need, limit: caps[need.cap] };
  const values = ["spent", "limit", "least", "likely"].map((name) => [name, shown(amounts[name])]);
  return html`<p class="cause">${t(`stopped.need.${need.cap}`, Object.fromEntries(values))}</p>`;
}

/** In the page's words. What a provider or a library said is folded away. */
function Cause({ cause }) {
  if (!cause) return null;
  const isKnown = cause.said && knows(cause.said);
  return html`
    <div class="cause">
      <p>${isKnown ? say(cause.said) : t(`cause.${cause.kind}`)}</p>
      <${Detail} text=${isKnown ? cause.said.values.detail : cause.detail} />
    </div>
  `;
}

function remedyOf({ setting_to_mend: setting }) {
  if (!setting) return undefined;
  return t(`mend.${setting.place}${setting.name ? "" : ".any"}`, setting);
}

export function NothingFound({ run }) {
  async function reword() {
    await startLike(run.run_id, await get(runPath(run.run_id, "/request")));
    go("#/");
  }
  const kind = run.cause?.kind ?? "no_sources";
  const isUnread = kind === "unread_files";
  const files = run.unread_files.map((values) => say({ kind: "file_and_reason", values }));
  const lines = isUnread ? files : (run.cause?.detail ?? "").split("\n").filter(Boolean);
  return html`
    <section class="card asking">
      <h2>${t(isUnread ? "stopped.unread" : "stopped.no_evidence")}</h2>
      <div class="cause">
        <p>${t(`cause.${kind}`)}</p><ul>${lines.map((line) => html`<li>${line.trim()}</li>`)}</ul>
      </div>
      <p class="quiet">${t(isUnread ? "stopped.unread.text" : "stopped.no_evidence.text")}</p>
      <div class="actions"><${Button} class="primary" onClick=${reword}>${t("stopped.reword")}<//></div>
    </section>
  `;
}
