// Has one section written again, and tells what further work builds on and how it ended.

import {
  Detail,
  Dialog,
  Field,
  go,
  html,
  IconButton,
  Notice,
  post,
  runPath,
  runPlace,
  Select,
  t,
  TextArea,
  useDraft,
  useState,
} from "../ui.js";
import { useReport } from "./state.js";

/** Gives a function that opens a dialog on the latest version, since further work builds on it. */
export function useLatestDialog() {
  const { version, isLatest, showVersion, openDialog } = useReport();
  return async (Content, properties) => {
    if (!isLatest) await showVersion();
    const seen = isLatest ? null : version;
    openDialog((onClose) => html`<${Content} ...${properties} seen=${seen} onClose=${onClose} />`);
  };
}

/** `seen` is the older version that was on the screen, if one was. */
export function BuildsOn({ seen }) {
  const { version } = useReport();
  return seen
    ? html`<${Notice} kind="warn">${t("redo.builds.other", { n: version, seen })}<//>`
    : html`<p class="quiet">${t("redo.builds", { n: version })}</p>`;
}

/** Gives a function that starts a `redo`. If a newer version has come, that is shown first. */
export function useRedo() {
  const { runId, version, showVersion } = useReport();
  return async (request, files = []) => {
    const body = new FormData();
    body.append("request", JSON.stringify({ ...request, version }));
    for (const file of files) body.append("files", file);
    try {
      await post(runPath(runId, "/redo"), body);
    } catch (error) {
      if (error.kind === "not_the_latest") await showVersion();
      throw error;
    }
    go(runPlace(runId));
  };
}

export function SectionChoice({ value, onChange }) {
  const { reading } = useReport();
  const options = reading.parts.map(({ name, heading }) => [name, heading || name]);
  return html`<${Field} label=${t("redo.section")}>
    <${Select} options=${options} value=${value} onChange=${onChange} />
  <//>`;
}

export function RewriteDialog({ heading, seen, onClose }) {
  const { runId, reading } = useReport();
  const { parts } = reading;
  const named = parts.find((each) => each.heading === heading);
  const [section, setSection] = useState((named ?? parts.find(({ name }) => name === "1") ?? parts[0]).name);
  const [instruction, setInstruction, forget] = useDraft(`run.${runId}.rewrite`);
  const redo = useRedo();

  async function act() {
    await redo({ section, instruction });
    forget();
  }
  return html`<${Dialog} title=${t("redo.title")} confirm=${t("redo")} act=${act} deliberate onClose=${onClose}>
    <${BuildsOn} seen=${seen} />
    <${SectionChoice} value=${section} onChange=${setSection} />
    <${Field} label=${t("redo.instruction")}>
      <${TextArea}
        rows="3"
        required
        autofocus
        placeholder=${t("redo.example")}
        value=${instruction}
        onChange=${setInstruction}
      />
    <//>
  <//>`;
}

/** A section's heading, with the button that has the section written again. */
export function SectionHead({ index, children }) {
  const { reading } = useReport();
  const open = useLatestDialog();
  const { heading } = reading.parts[index];
  return html`<div class="section-head">
    ${children}
    <${IconButton}
      icon="rewrite"
      label=${t("redo.named", { heading })}
      onClick=${() => open(RewriteDialog, { heading })}
    />
  </div>`;
}

/** Why the last rewrite or change of sources made no new version. */
export function Outcome() {
  const { run, isLatest } = useReport();
  if (!isLatest || !run.cause || !["complete", "partial"].includes(run.status)) return null;
  return html`<${Notice} kind="warn" class="outcome">
    <div>
      <p>${t(`cause.${run.cause.kind}`, { detail: "" })}</p>
      <${Detail} text=${run.cause.detail} />
    </div>
  <//>`;
}
