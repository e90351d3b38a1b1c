// A report while it is being edited. It takes the place of the reader, on the latest version.

import {
  Button,
  FileButton,
  html,
  Loaded,
  Notice,
  say,
  t,
  toast,
  useDraft,
  useLayoutEffect,
  useRef,
  useState,
  useTitle,
} from "../ui.js";
import { LineForm } from "./edit-form.js";
import { blocksOf, Block, isUnchecked, moveOf, needsALook } from "./edit-lines.js";
import { Conflict, Verdicts } from "./edit-verdicts.js";
import { useEdits } from "./edits.js";

const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

/** `startAt` names the line to open first. `onClose` is given the line that was chosen last. */
export function Editor({ runId, startAt, onClose }) {
  const edits = useEdits(runId);
  return html`<${Loaded} of=${edits.loaded}>
    ${(text) => html`<${Lines} ...${{ runId, text, edits, startAt, onClose }} />`}
  <//>`;
}

function Lines({ runId, text, edits, startAt, onClose }) {
  const { lines } = text;
  useTitle(lines[0].cells[0]);
  const lineOf = (id) =>
    lines.find((line) => line.id === id || line.verdicts.some((each) => each.id === id));
  // What was typed and not yet saved, by line. Each draft remembers the version that it began on.
  const [drafts, setDrafts] = useDraft(`run.${runId}.edits`, {});
  const start = lineOf(startAt);
  const [place, setPlace] = useState({ id: startAt, open: start && !start.rival_of && "change" });
  const sheet = useRef();
  const chosen = lineOf(place.id) ?? lines[0];
  const setDraft = (key, draft) =>
    setDrafts(({ [key]: _, ...others }) => (draft ? { ...others, [key]: draft } : others));

  useLayoutEffect(() => {
    const field = place.open && sheet.current.querySelector(".line-form :is(textarea, input)");
    const element = field || sheet.current.querySelector(".line.chosen");
    element?.focus({ preventScroll: true });
    (element?.closest("form") ?? element)?.scrollIntoView({ block: "nearest" });
  }, [place]);

  async function change(changes, version = text.version, stay = chosen.id) {
    const outcome = await edits.change(changes, version);
    const isAdded = changes[0].action === "add";
    const next = outcome.conflicts[0] ?? (isAdded ? outcome.lines[0] : stay);
    const remains = outcome.text.lines.some(({ id }) => id === next);
    const above = lines.slice(0, lines.indexOf(chosen)).map(({ id }) => id);
    const nearest = above.findLast((id) => outcome.text.lines.some((line) => line.id === id));
    setPlace({ id: remains ? next : nearest });
  }

  const moves = { up: moveOf(lines, chosen, -1), down: moveOf(lines, chosen, 1) };
  const attempt = (work) => work.catch((error) => toast(error.message, true));

  function onKeyDown(event) {
    if (event.isComposing || event.defaultPrevented) return;
    if (event.key === "Escape" && place.open) return setPlace({ id: chosen.id });
    if (!event.target.matches(".line")) return;
    const step = STEPS[event.key];
    if (event.altKey && /Up|Down/.test(event.key)) {
      const move = step < 0 ? moves.up : moves.down;
      if (move && !edits.isBusy()) attempt(change([move]));
    } else if (event.key === "z" && (event.ctrlKey || event.metaKey)) attempt(edits.undo());
    else if (event.altKey || event.ctrlKey || event.metaKey) return;
    else if (step) setPlace({ id: (lines[lines.indexOf(chosen) + step] ?? chosen).id });
    else if (["Enter", " ", "F2"].includes(event.key)) setPlace({ id: chosen.id, open: "change" });
    else return;
    event.preventDefault();
  }

  const isOpen = place.open && lineOf(place.id); // An undo may have taken its line away.
  const draftKey = `${place.open} ${chosen.id}`;
  const bench = html`
    ${isOpen &&
    html`<${LineForm}
      key=${draftKey}
      line=${chosen}
      header=${lines.find(({ block, kind }) => block === chosen.block && kind === "header")}
      isAdding=${place.open === "add"}
      version=${text.version}
      draft=${drafts[draftKey]}
      onDraft=${(draft) => setDraft(draftKey, draft)}
      moves=${moves}
      change=${change}
      onAdd=${() => setPlace({ id: chosen.id, open: "add" })}
      onClose=${() => setPlace({ id: chosen.id })}
    />`}
    ${chosen.is_edited &&
    html`<${Verdicts} key=${chosen.id} runId=${runId} line=${chosen} passages=${text.passages} change=${change} />`}
  `;
  const conflict = (line) =>
    html`<${Conflict} key=${line.id} line=${line} first=${lineOf(line.rival_of)} change=${change} />`;
  const block = (members) => html`<div key=${members[0].id}>
    <${Block}
      lines=${members}
      chosen=${chosen.id}
      drafts=${drafts}
      isChecking=${edits.isChecking}
      onOpen=${(id) => setPlace({ id, open: "change" })}
    />
    ${members.filter((line) => line.rival_of).map(conflict)} ${members.includes(chosen) && bench}
  </div>`;

  const orphans = Object.entries(drafts).filter(([key]) => !lineOf(key.split(" ")[1]));
  const flagged = lines.filter(needsALook);
  const nextFlagged = flagged.find((each) => lines.indexOf(each) > lines.indexOf(chosen));
  return html`<div class="manuscript editor" ref=${sheet} onKeyDown=${onKeyDown}>
    <div class="toolbar">
      <span class="hint">${t("version", { n: text.version })}</span>
      <div class="spacer" />
      <${FileButton} icon="upload" class="hand-back" aria-label=${t("edit.file")} accept=".md,.markdown,.txt" multiple=${false} onFiles=${([file]) => attempt(edits.handBack(file))}>
        ${t("edit.file")}
      <//>
      <${Button} icon="undo" disabled=${!text.undoable.length} onClick=${edits.undo}>${t("edit.undo")}<//>
      <${Button} class="primary" onClick=${() => onClose(chosen.verdicts[0]?.id)}>${t("edit.done")}<//>
    </div>
    <article>
      <p class="hint">${t("edit.hint")} <span class="keys">${t("edit.keys")}</span></p>
      <${Unfinished} edits=${edits} text=${text} />
      ${flagged.length > 0 &&
      html`<${Notice} kind="warn">
        <span>${t("edit.attention", { n: flagged.length })}</span>
        <${Button} class="link" onClick=${() => setPlace({ id: (nextFlagged ?? flagged[0]).id })}>${t("edit.review")}<//>
      <//>`}
      ${edits.notTaken.length > 0 &&
      html`<${Notice} kind="warn">
        <div>${t("edit.not_taken")}${edits.notTaken.map((line) => html`<blockquote>${line}</blockquote>`)}</div>
      <//>`}
      ${orphans.map(
        ([key, draft]) => html`<${Notice} kind="warn" key=${key}>
          <div>${t("edit.orphan")}<blockquote>${draft.cells.join(" | ")}</blockquote></div>
          <${Button} class="link" onClick=${() => setDraft(key, null)}>${t("edit.discard")}<//>
        <//>`,
      )}
      <div class="prose" lang=${text.language}>${blocksOf(lines).map(block)}</div>
    </article>
  </div>`;
}

function Unfinished({ edits, text }) {
  const count = text.lines.filter(isUnchecked).length;
  if (!count || edits.isChecking) return null;
  const why = edits.unfinished;
  return html`<${Notice} kind="warn">
    <div>
      <p>${t("edit.unchecked", { n: count })}</p>
      ${why && html`<p class="hint">${why.message ?? say(why)}</p>`}
    </div>
    <${Button} class="link" onClick=${() => void edits.check()}>${t("edit.check")}<//>
  <//>`;
}
