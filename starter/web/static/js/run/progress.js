import { gridPlace } from "../grids/places.js";
import {
  Badge,
  Button,
  confirm,
  dollars,
  duration,
  Further,
  html,
  Icon,
  Loaded,
  Notice,
  number,
  Outward,
  post,
  projectName,
  runPath,
  runPlace,
  say,
  Skeleton,
  t,
  useEffect,
  useRef,
  useState,
  useTitle,
} from "../ui.js";
import { Log, SectionBoard, Sources, Stages } from "./board.js";
import { DeleteButton } from "./deleting.js";
import { isOpen, useRun } from "./following.js";
import { OutlineEditor } from "./outline.js";
import { Questions } from "./questions.js";
import { NothingFound, Stopped } from "./stopped.js";

const isPublished = (run) =>
  ["complete", "partial"].includes(run.status) && (run.version || run.is_grid);

const resultPlace = ({ run_id: id, is_grid }) =>
  is_grid ? gridPlace(id) : runPlace(id, "/report");

/** A run as it goes. Once it has published, this gives way to its result, unless asked to stay. */
export function Progress({ id, query }) {
  const live = useRun(id);
  const leaves = live.data && isPublished(live.data) && !query.stay;
  useEffect(() => void (leaves && location.replace(resultPlace(live.data))), [leaves]);
  return html`
    <div class="page run">
      <${Loaded} of=${live}>
        ${(run) => (leaves ? html`<${Skeleton} />` : html`<${Run} run=${run} live=${live} />`)}
      <//>
    </div>
  `;
}

function Run({ run, live }) {
  useTitle(`${t(`status.${run.status}`)} · ${run.title || run.question}`);
  const shown = useRef(run.status);
  useEffect(() => {
    if (shown.current !== run.status) scrollTo(0, 0); // What the run needs next is at the top.
    shown.current = run.status;
  }, [run.status]);
  return html`
    <${Title} run=${run} onChanged=${live.reload} />
    ${!live.isConnected && html`<${Notice} kind="warn" icon="again">${t("run.lost")}<//>`}
    ${!run.is_grid && html`<${Stages} run=${run} />`}
    <div class="columns">
      <${Meter} run=${run} />
      <div class="work">
        <div class="call"><${CallForAction} run=${run} onAnswered=${live.reload} /></div>
        ${run.cause?.kind !== "unread_files" && html`<${UnreadFiles} files=${run.unread_files} />`}
        <${SectionBoard} run=${run} />
        <${Further} label=${t("run.log")}><${Log} run=${run} messages=${live.messages} /><//>
      </div>
      <${Sources} sources=${run.sources} />
    </div>
  `;
}

function Title({ run, onChanged }) {
  const cancel = () =>
    confirm({
      title: t("cancel.title"),
      text: t("cancel.text"),
      confirm: t("cancel"),
      danger: true,
      act: () => post(runPath(run.run_id, "/cancel")).then(onChanged),
    });
  const result = run.is_grid ? t("run.grid") : run.version && t("run.read", { n: run.version });
  return html`
    <header class="heading">
      <div>
        <p class="kicker" role="status">
          <${Badge} group="status" name=${run.status} />${projectName(run.project)}
        </p>
        <h1>${run.title || run.question}</h1>
        ${run.title && run.title !== run.question && html`<p class="quiet asked">${run.question}</p>`}
      </div>
      <div class="tools">
        ${result && html`<a class="button" href=${resultPlace(run)}>${result}</a>`}
        ${
          run.history_url &&
          html`<${Outward} class="button" href=${run.history_url}><${Icon} name="out" />${t("run.history")}<//>`
        }
        ${
          isOpen(run)
            ? html`<${Button} icon="close" onClick=${cancel}>${t("cancel")}<//>`
            : html`<${DeleteButton} id=${run.run_id} />`
        }
      </div>
    </header>
  `;
}

/** What the run needs from the user: answers, an approval, or something mended. */
function CallForAction({ run, onAnswered }) {
  if (run.remedy === "answer") return html`<${Questions} run=${run} onAnswered=${onAnswered} />`;
  if (run.remedy === "approve") {
    return run.outline && html`<${OutlineEditor} run=${run} onAnswered=${onAnswered} />`;
  }
  if (run.remedy || run.status === "partial") {
    return html`<${Stopped} key=${run.status} run=${run} onResumed=${onAnswered} />`;
  }
  if (run.missing_capabilities.length) {
    const names = run.missing_capabilities.map((name) => t(`doing.${name}`));
    return html`<${Notice} kind="warn">${t("run.unstaffed", { names })}<//>`;
  }
  return run.status === "no_evidence" && html`<${NothingFound} run=${run} />`;
}

const UnreadFiles = ({ files }) =>
  files.length > 0 &&
  html`
    <${Notice} kind="warn">
      <ul>${files.map((file) => html`<li>${say({ kind: "skipped", values: file })}</li>`)}</ul>
    <//>
  `;

function Meter({ run: { usage, source_count, seconds_worked, running_since } }) {
  const [, tick] = useState();
  useEffect(() => {
    const timer = running_since && setInterval(() => tick({}), 1000);
    return () => clearInterval(timer);
  }, [running_since]);
  const lately = running_since ? Math.max(0, Date.now() - new Date(running_since)) / 1000 : 0;
  const figure = (name, value) => html`<div><dt>${t(`run.${name}`)}</dt><dd>${value}</dd></div>`;
  return html`
    <dl class="meter">
      ${figure("time", duration(seconds_worked + lately))}
      ${figure("cost", dollars(usage.cost_usd))}
      ${figure("sources", number(source_count))}
      ${figure("tokens", number(usage.tokens_in + usage.tokens_out))}
    </dl>
  `;
}
