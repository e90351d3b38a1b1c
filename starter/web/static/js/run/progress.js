import { get, runPath } from "../api.js";
import { fill, h, icon, region } from "../dom.js";
import { entitle, go, runPlace } from "../places.js";
import { badge, load, trouble } from "../widgets.js";
import { dollars, duration, number, projectName, t } from "../words.js";
import { cancelButton, deleteButton, historyLink } from "./actions.js";
import { messageLine, sectionBoard, sourceList, stages } from "./board.js";
import { follow } from "./following.js";
import { callForAction } from "./waiting.js";

const OPEN = ["running", "awaiting_approval", "parked"];
const isPublished = (run) => ["complete", "partial"].includes(run.status) && run.version;

/** A run as it goes. Once it has published, this gives way to the report, unless asked to stay. */
export function progress({ id, query, signal }) {
  const page = h(".page.run");
  const leaves = (run) => {
    if (!isPublished(run) || query.stay) return false;
    location.replace(runPlace(id, "/report"));
    return true;
  };
  load(
    page,
    () => get(runPath(id, "/progress"), {}, signal),
    (run) => (leaves(run) ? [] : live(run, page, leaves, signal)),
  );
  return page;
}

function live(first, page, leaves, signal) {
  let run = first;
  const id = run.run_id;
  const [head, call, steps, board, meter, sources] = [
    h("header.heading"),
    h(".call"),
    h(""),
    h(""),
    h("dl.meter"),
    h("aside"),
  ];
  const log = h("ol.log");
  const lost = h("p.notice.warn", { role: "status", hidden: true }, icon("again"), t("run.lost"));
  const elapsed = h("span");
  const regions = [
    [region(head, () => title(run)), () => [run.title, run.status, run.version, run.history_url]],
    [
      region(call, () => callForAction(run)),
      () => [run.status, run.message, run.outline_id, run.questions, run.missing_capabilities],
    ],
    [region(steps, stages), () => ({ stage: run.stage, status: run.status })],
    [region(board, () => sectionBoard(run)), () => [run.status, run.sections, run.doing]],
    [region(meter, () => figures(run, elapsed)), () => [run.usage, run.source_count]],
    [region(sources, sourceList), () => run.sources],
  ];

  function tick() {
    const until = run.status === "running" ? Date.now() : new Date(run.updated_at);
    elapsed.textContent = duration((until - new Date(run.started_at)) / 1000);
  }

  function show(now) {
    if (now.status !== run.status) scrollTo(0, 0); // What the run needs next is at the top.
    run = now;
    if (leaves(run)) return;
    entitle(`${t(`status.${run.status}`)} · ${run.title || run.question}`);
    for (const [update, data] of regions) update(data());
    tick();
  }

  const timer = setInterval(tick, 1000);
  signal.addEventListener("abort", () => clearInterval(timer));
  show(first);
  const on = {
    progress: show,
    message: (message) => log.append(messageLine(message, run)),
    connected: (isConnected) => (lost.hidden = isConnected),
    gone: (error) =>
      fill(
        page,
        trouble(error, () => go(runPlace(id))),
      ),
  };
  follow(id, on, signal);
  const record = h("details.further", h("summary", icon("right"), t("run.log")), log);
  return [head, lost, steps, h(".columns", meter, h(".work", call, board, record), sources)];
}

function title(run) {
  const read = h(
    "a.button",
    { href: runPlace(run.run_id, "/report") },
    t("run.read", { n: run.version }),
  );
  return [
    h(
      "",
      h("p.kicker", { role: "status" }, badge("status", run.status), projectName(run.project)),
      h("h1", run.title || run.question),
      run.title && run.title !== run.question && h("p.quiet.asked", run.question),
    ),
    h(
      ".tools",
      run.version && read,
      historyLink(run.history_url),
      OPEN.includes(run.status) ? cancelButton(run.run_id) : deleteButton(run.run_id),
    ),
  ];
}

function figures({ usage, source_count }, elapsed) {
  const figure = (name, value) => h("", h("dt", t(`run.${name}`)), h("dd", value));
  return [
    figure("time", elapsed),
    figure("cost", dollars(usage.cost_usd)),
    figure("sources", number(source_count)),
    figure("tokens", number(usage.tokens_in + usage.tokens_out)),
  ];
}
