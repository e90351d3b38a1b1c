// Keeps a grid up to date. After the first load, only the rows that changed are sent.

import { get, useEffect, useRef, useState } from "../ui.js";
import { gridPath } from "./places.js";

const BUSY_MILLISECONDS = 1000;
const IDLE_MILLISECONDS = 5000;
const PAUSE_FOR_EACH_MILLISECOND = 4; // A slow server is asked less often.

function merged(grid, { changed, size, ...facts }) {
  const rows = (grid?.rows ?? []).slice(0, size);
  for (const row of changed) rows[row.place] = row;
  const isSame = JSON.stringify(grid?.columns) === JSON.stringify(facts.columns);
  return { ...facts, rows, columns: isSame ? grid.columns : facts.columns };
}

/** Gives `data` ({run, progress, grid}), `error` and `reload`, as `useLoad` does. */
export function useGrid(id) {
  const [state, setState] = useState({});
  const own = useRef({ turn: Promise.resolve() }).current;

  async function fetchNews(isForced) {
    const [{ signal }, began] = [own.stop, performance.now()];
    clearTimeout(own.timer);
    try {
      const { run, progress, ...kind } = await get(gridPath(id, "/progress"), {}, signal);
      const mark = progress.revision;
      let grid = own.data?.grid;
      if (isForced || mark !== own.mark) {
        grid = merged(grid, await get(gridPath(id, "/changes"), { seen: grid?.seen }, signal));
      }
      Object.assign(own, { mark, data: { run, progress, grid: { ...grid, ...kind } } });
      setState({ data: own.data });
    } catch (error) {
      if (signal.aborted) return;
      if (error.status === undefined) reportError(error); // A fault of the page's own.
      const isLasting = !own.data || error.status === 404;
      setState(isLasting ? { error } : { data: own.data, outage: error });
      if (isLasting) return;
    }
    const pause = own.data.run.status === "running" ? BUSY_MILLISECONDS : IDLE_MILLISECONDS;
    const earned = (performance.now() - began) * PAUSE_FOR_EACH_MILLISECOND;
    own.timer = setTimeout(() => document.hidden || look(), Math.max(pause, Math.min(earned, 10_000)));
  }

  // One at a time, since each answer builds on the one before.
  const look = (isForced) => (own.turn = own.turn.then(() => fetchNews(isForced)));

  useEffect(() => {
    const { signal } = (own.stop = new AbortController());
    document.addEventListener("visibilitychange", () => document.hidden || look(true), { signal });
    look();
    return () => {
      own.stop.abort();
      clearTimeout(own.timer);
    };
  }, []);
  return { ...state, reload: () => look(true) };
}
