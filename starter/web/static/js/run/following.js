import { dropDrafts, get, runPath, useEffect, useLoad, useState } from "../ui.js";

const RETRY_MILLISECONDS = 1000;
const ENDED_MILLISECONDS = 2000;
const HIDDEN_MILLISECONDS = 10_000;

export const isOpen = (run) => ["running", "awaiting_approval", "parked"].includes(run.status);

/** A run's progress as `useLoad` gives it, kept up to date, with what its agents have said. */
export function useRun(id) {
  const run = useLoad((signal) => get(runPath(id, "/progress"), {}, signal), [id]);
  const [messages, setMessages] = useState(new Map());
  const [isConnected, setConnected] = useState(true);
  const [connections, setConnections] = useState(0);
  const isThere = run.data !== undefined && !run.error;
  useEffect(() => {
    if (!isThere) return undefined;
    const message = (key, said) => setMessages((heard) => new Map(heard).set(key, said));
    return follow(id, { progress: run.set, message, connected: setConnected, gone: run.reload });
  }, [id, isThere, connections]);
  const isGone = run.error?.status === 404;
  useEffect(() => void (isGone && dropDrafts(`run.${id}.`)), [isGone]);
  // An answer may arrive after newer news. A new stream begins with the latest, which mends that.
  const reload = () => run.reload().then(() => setConnections((count) => count + 1));
  return { ...run, reload, messages, isConnected };
}

/**
 * Listens to the run's stream, and gives a function that stops. It asks now and then instead when
 * the run has ended, since anyone may resume it, and when the tab is hidden, since a browser gives
 * one server only six connections.
 */
function follow(id, on) {
  const stop = new AbortController();
  let [stream, timer] = [undefined, undefined];

  function close() {
    clearTimeout(timer);
    stream?.close();
  }

  function askLater(milliseconds) {
    close();
    if (stop.signal.aborted) return;
    timer = setTimeout(ask, document.hidden ? HIDDEN_MILLISECONDS : milliseconds);
  }

  async function ask() {
    try {
      const run = await get(runPath(id, "/progress"), {}, stop.signal);
      on.connected(true);
      on.progress(run);
      if (isOpen(run)) listen();
      else askLater(ENDED_MILLISECONDS);
    } catch (error) {
      if (error.status === 404) return on.gone();
      if (!stop.signal.aborted) on.connected(false);
      askLater(RETRY_MILLISECONDS);
    }
  }

  function listen() {
    if (document.hidden || stop.signal.aborted) return askLater();
    close();
    stream = new EventSource(`api/${runPath(id, "/events")}`);
    stream.onopen = () => on.connected(true);
    stream.addEventListener("progress", ({ data }) => on.progress(JSON.parse(data)));
    stream.addEventListener("message", (event) =>
      on.message(event.lastEventId, JSON.parse(event.data)),
    );
    stream.addEventListener("end", () => askLater(ENDED_MILLISECONDS));
    stream.onerror = () => askLater(RETRY_MILLISECONDS); // A stream does not say why it broke.
  }

  document.addEventListener("visibilitychange", listen, { signal: stop.signal });
  listen();
  return () => {
    stop.abort();
    close();
  };
}
