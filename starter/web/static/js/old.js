import { html, language, useLayoutEffect, useRef } from "./ui.js";

/** Mounts a screen that builds its own elements. */
export const old = (build) =>
  function Old({ id, query }) {
    const holder = useRef();
    useLayoutEffect(() => {
      let visit;
      function show() {
        visit?.abort();
        visit = new AbortController();
        const query = Object.fromEntries(new URLSearchParams(location.hash.split("?")[1]));
        holder.current.replaceChildren(build({ id, query, signal: visit.signal }));
      }
      const path = location.hash.split("?")[0];
      const again = () => location.hash.split("?")[0] === path && show();
      show();
      addEventListener("hashchange", again);
      return () => (visit.abort(), removeEventListener("hashchange", again));
    }, [language]);
    return html`<div ref=${holder} />`;
  };
