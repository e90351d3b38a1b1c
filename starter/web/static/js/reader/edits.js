// The editor's talk with the server. An edit is stored at once, and its verdict follows.

import { get, post, runPath, t, toast, useEffect, useLoad, useRef, useState } from "../ui.js";

const GOES_ON = "edit_check_goes_on";

export function useEdits(runId) {
  const path = (rest = "") => runPath(runId, `/edits${rest}`);
  const loaded = useLoad((signal) => get(path(), {}, signal), [runId]);
  const [checks, setChecks] = useState(0);
  const [unfinished, setUnfinished] = useState(null);
  const [notTaken, setNotTaken] = useState([]);
  const tab = useRef({ versions: [], saving: 0, isGone: false }).current;
  useEffect(() => () => (tab.isGone = true), []);

  // A slow answer must not put an older version back on the screen.
  const show = (text) => loaded.set((now) => (now && now.version > text.version ? now : text));

  async function check(scope = {}) {
    setChecks((n) => n + 1);
    try {
      let text;
      do show((text = await post(path("/check"), scope)));
      while (text.unfinished?.kind === GOES_ON && !tab.isGone);
      setUnfinished(text.unfinished);
    } catch (error) {
      setUnfinished(error);
    }
    setChecks((n) => n - 1);
  }

  async function send(rest, body) {
    tab.saving++;
    const outcome = await post(path(rest), body).finally(() => tab.saving--);
    const why = outcome.text.unfinished;
    if (why?.kind === GOES_ON) check({ version: outcome.version, claims: outcome.unchecked });
    else if (why) setUnfinished(why);
    show(outcome.text);
    return outcome;
  }

  async function save(rest, body) {
    const outcome = await send(rest, { ...body, wait: 0 });
    if (outcome.is_new) tab.versions.push(outcome.version);
    if (outcome.spared.length) toast(t("edit.spared"), true);
    toast(outcome.is_new ? t("edit.saved", { n: outcome.version }) : t("edit.unchanged"));
    return outcome;
  }

  /** Takes back this tab's own last edit, even if somebody else has edited since. */
  async function undo() {
    const { undoable } = loaded.data;
    const version = tab.versions.findLast((each) => undoable.includes(each)) ?? undoable.at(-1);
    const outcome = await send("/undo", { version });
    toast(t("edit.undone", { n: outcome.version }));
  }

  async function handBack(file) {
    let markdown;
    try {
      markdown = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    } catch {
      throw new Error(t("edit.file.encoding"));
    }
    setNotTaken((await save("/file", { markdown })).not_taken);
  }

  return {
    loaded,
    isChecking: checks > 0,
    isBusy: () => tab.saving > 0,
    unfinished,
    notTaken,
    change: (changes, version) => save("", { changes, version }),
    check,
    undo,
    handBack,
  };
}
