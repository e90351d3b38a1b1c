import { get, runPath } from "../api.js";

const RETRY_MILLISECONDS = 1000;
const GLANCE_MILLISECONDS = 10_000;

/**
 * Calls `on.progress`, `on.message` and `on.connected` until the run ends or `signal` aborts.
 * A hidden tab lets go of its stream, since a browser gives one server only six connections.
 */
export function follow(id, on, signal) {
  let [stream, timer, ended] = [undefined, undefined, false];
  const heard = new Set();

  function close() {
    clearTimeout(timer);
    stream?.close();
  }

  function open() {
    close();
    if (ended || signal.aborted) return;
    if (document.hidden) {
      timer = setTimeout(glance, GLANCE_MILLISECONDS);
      return;
    }
    stream = new EventSource(`api/${runPath(id, "/events")}`);
    stream.onopen = () => on.connected(true);
    stream.addEventListener("progress", ({ data }) => on.progress(JSON.parse(data)));
    stream.addEventListener("message", ({ data, lastEventId }) => {
      if (!heard.has(lastEventId)) on.message(JSON.parse(data));
      heard.add(lastEventId);
    });
    stream.addEventListener("end", () => {
      ended = true;
      close();
    });
    stream.onerror = () => {
      on.connected(false);
      // The browser tries again by itself unless it was refused, and does not say why it was.
      if (stream.readyState === EventSource.CLOSED) timer = setTimeout(recover, RETRY_MILLISECONDS);
    };
  }

  /** Keeps the title of a hidden tab true. A failure is shown once the tab is looked at. */
  function glance() {
    const show = (progress) => document.hidden && on.progress(progress);
    get(runPath(id, "/progress"), {}, signal)
      .then(show, () => {})
      .then(open);
  }

  function recover() {
    get(runPath(id, "/progress"), {}, signal).then(open, (error) =>
      error.status === 404 ? on.gone(error) : open(),
    );
  }

  signal.addEventListener("abort", close);
  document.addEventListener("visibilitychange", open, { signal });
  open();
}
