// The files on their way to a library. They are sent in turn, also while another screen is shown.

import { post, Refusal, useLayoutEffect, useState } from "../ui.js";

// A request may hold more. Smaller ones show progress sooner.
const BATCH = { files: 50, bytes: 100_000_000 };

/**
 * Each is {project, files, state, ifExists, error}. Its state is "queued", "sending", "refused",
 * or "taken" while the user is asked about files whose names the library has.
 */
let batches = [];
let sentCount = 0;
const watchers = new Set();

function change(next) {
  batches = next;
  for (const watcher of watchers) watcher({});
  const waiting = batches.find(({ state }) => state === "queued");
  if (waiting && !batches.some(({ state }) => state === "sending")) send(waiting);
}

function update(batch, changes) {
  Object.assign(batch, changes);
  change(batches);
}

export const dismiss = (batch) => change(batches.filter((each) => each !== batch));

/** `ifExists` says what to do with a file whose name is taken. */
export const sendAgain = (batch, ifExists = batch.ifExists) =>
  update(batch, { state: "queued", ifExists, error: null });

async function send(batch) {
  update(batch, { state: "sending" });
  const body = new FormData();
  for (const file of batch.files) body.append("files", file);
  try {
    const query = { project: batch.project, if_exists: batch.ifExists };
    const { skipped } = await post("library", body, { query });
    sentCount++;
    if (!skipped.length) return dismiss(batch);
    // In a long list, nobody would come upon them.
    const error = new Refusal(400, { kind: "files_skipped", values: { n: skipped.length } });
    update(batch, { state: "refused", files: skipped, error });
  } catch (error) {
    sentCount++;
    update(batch, { state: error.kind === "names_taken" ? "taken" : "refused", error });
  }
}

/** A file of more than `largest` bytes is refused here, since sending it first would take long. */
export function enqueue(project, files, largest) {
  const added = [];
  let [open, bytes] = [null, 0];
  for (const file of files) {
    if (file.size > largest) {
      const values = { megabytes: largest / 1e6 };
      const error = new Refusal(413, { kind: "unread.too_large", values });
      added.push({ project, files: [file], state: "refused", error });
    } else if (open?.files.length < BATCH.files && bytes + file.size <= BATCH.bytes) {
      open.files.push(file);
      bytes += file.size;
    } else {
      [open, bytes] = [{ project, files: [file], state: "queued" }, file.size];
      added.push(open);
    }
  }
  change([...batches, ...added.map((batch) => ({ ...batch, key: Math.random() }))]);
}

/** A project's batches, and a number that rises whenever a batch has been answered. */
export function useQueue(project) {
  const [, redraw] = useState();
  useLayoutEffect(() => {
    watchers.add(redraw);
    return () => watchers.delete(redraw);
  }, []);
  return [batches.filter((batch) => batch.project === project), sentCount];
}

addEventListener("beforeunload", (event) => {
  if (batches.some(({ state }) => state !== "refused")) event.preventDefault();
});
