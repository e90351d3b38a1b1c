// Loads a version of a report, and notices what happens to it while it is being read.

import { get, note, runPath, useEffect, useLoad } from "../ui.js";
import { claimsOf } from "./article.js";

const POLL_MILLISECONDS = { waiting: 3000, resting: 20_000 };

const fetchReading = (id, version, signal) => get(runPath(id, "/reading"), { version }, signal);

async function fetchReport(id, version, signal) {
  const [run, reading] = await Promise.all([
    get(runPath(id), {}, signal),
    fetchReading(id, version, signal),
  ]);
  return { run, reading };
}

/** Gives what `useLoad` does, for {run, reading}, and `showVersion` as state.js describes it. */
export function useVersion(id, query) {
  const loaded = useLoad((signal) => fetchReport(id, query.version, signal), [id, query.version]);
  useEffect(
    () => (loaded.data && !loaded.busy && !query.edit ? keepUp(id, loaded) : undefined),
    [loaded.data, loaded.busy, query.edit],
  );

  async function showVersion(number, claim) {
    const fetched = await fetchReport(id, number);
    const { version } = fetched.reading.report;
    const ids = claimsOf(fetched.reading.article);
    loaded.set(fetched);
    note({
      version: version < fetched.run.versions.at(-1).version ? version : null,
      claim: [claim, query.claim].find((each) => ids.includes(each)) ?? null,
    });
  }
  return { loaded, showVersion };
}

/**
 * Learns of newer versions, and of the verdicts on edits, which come after their version does.
 * The words on the screen never change under the reader. Gives a function that stops.
 */
function keepUp(id, { data, set, reload }) {
  const stop = new AbortController();
  const { claims, version } = data.reading.report;
  const awaitsVerdicts = claims.some((each) => each.author === "user" && each.status === "unchecked");

  async function look() {
    if (document.hidden) return;
    try {
      const run = await get(runPath(id), {}, stop.signal);
      const reading = awaitsVerdicts ? await fetchReading(id, version, stop.signal) : data.reading;
      if (!stop.signal.aborted) set({ run, reading });
    } catch (error) {
      if (error.status === 404) reload(); // It was deleted. After any other failure, it looks again.
    }
  }
  const isWaiting = awaitsVerdicts || data.run.status === "running";
  const timer = setInterval(look, POLL_MILLISECONDS[isWaiting ? "waiting" : "resting"]);
  document.addEventListener("visibilitychange", look, { signal: stop.signal });
  return () => {
    stop.abort();
    clearInterval(timer);
  };
}
