// What a run needs from the user: answers, an approval, or something mended.

import { get, post, runPath } from "../api.js";
import { h, icon } from "../dom.js";
import { button, field, form, jotted, kept } from "../forms.js";
import { go, runPlace } from "../places.js";
import { startLike } from "../screens/start.js";
import { attempt } from "../widgets.js";
import { t } from "../words.js";
import { outlineEditor } from "./outline.js";

export function callForAction(run) {
  if (run.remedy === "answer") return questions(run);
  if (run.remedy === "approve") return run.outline && outlineEditor(run);
  if (run.remedy) return stopped(run);
  if (run.missing_capabilities.length) {
    const names = run.missing_capabilities.join(", ");
    return h("p.notice.warn", icon("alert"), t("run.unstaffed", { names }));
  }
  return run.status === "no_evidence" && nothingFound(run);
}

function questions(run) {
  const key = `answers.${run.run_id}.`;
  const answers = run.questions.map((_, place) => kept(key + place, h("textarea", { rows: 2 })));
  async function send() {
    await post(runPath(run.run_id, "/answer"), { answers: answers.map(({ value }) => value) });
    jotted.drop(key);
  }
  return h(
    "section.card.asking",
    h("h2", t("questions.title")),
    h("p.quiet", t("questions.text")),
    form(
      send,
      run.questions.map((question, place) => field(question, answers[place])),
      h(".actions", h("button.primary", t("questions.send"))),
    ),
  );
}

/** The cause in the page's language. Its detail, such as a provider's own answer, is as it came. */
function causeOf({ cause }) {
  return cause && h("p.cause", t(`cause.${cause.kind}`, { detail: cause.detail }));
}

function stopped(run) {
  const isCapped = run.remedy === "raise_limit";
  const cause = isCapped ? "capped" : run.status;
  const caps = Object.keys(run.caps).filter((name) => isCapped && run.caps[name]);
  const inputs = caps.map((name) =>
    h("input", { name, type: "number", min: 0, step: "any", value: run.caps[name] }),
  );
  async function resume() {
    const raised = inputs.filter(({ name, value }) => value && Number(value) !== run.caps[name]);
    const body = Object.fromEntries(raised.map(({ name, value }) => [name, Number(value)]));
    await post(runPath(run.run_id, "/resume"), body);
    go(runPlace(run.run_id));
  }
  return h(
    "section.card.asking",
    { class: run.status !== "cancelled" && "halted" },
    h("h2", icon("alert"), t(`stopped.${cause}`)),
    ["parked", "failed"].includes(cause) && causeOf(run),
    h("p.quiet", t(`stopped.${cause}.text`)),
    form(
      resume,
      h(
        ".fields",
        inputs.map((input) => field(t(`option.${input.name}`), input)),
      ),
      h(".actions", h("button.primary", t("resume"))),
    ),
  );
}

function nothingFound(run) {
  const reword = attempt(async () => {
    startLike(run.run_id, await get(runPath(run.run_id, "/request")));
    go("#/");
  });
  return h(
    "section.card.asking",
    h("h2", t("stopped.no_evidence")),
    causeOf(run),
    h("p.quiet", t("stopped.no_evidence.text")),
    h(".actions", button(".primary", t("stopped.reword"), reword)),
  );
}
