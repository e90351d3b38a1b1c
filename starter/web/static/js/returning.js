// Back returns to where the user was: the same scroll, with the focus on the link that was followed.

import { here, saveVisits, thisVisit } from "./places.js";

export function keepPlaces() {
  history.scrollRestoration = "manual"; // The browser would try before the screen has its data.
  const screen = document.getElementById("screen");
  let [visit, path, waiting] = [thisVisit(), here().path, undefined];

  function leave() {
    visit.scroll = scrollY;
    visit.link = document.activeElement.closest("main a")?.getAttribute("href");
  }

  function arrive() {
    const { scroll, link } = visit;
    waiting?.disconnect();
    if (scroll === undefined) return;
    waiting = new MutationObserver(restore);
    waiting.observe(screen, { childList: true, subtree: true });
    function restore() {
      const followed = link && screen.querySelector(`a[href="${CSS.escape(link)}"]`);
      followed?.focus({ preventScroll: true });
      scrollTo(0, scroll);
      if (Math.abs(scrollY - scroll) < 1 && (followed || !link)) waiting.disconnect();
    }
  }

  addEventListener("hashchange", () => {
    leave();
    visit = thisVisit();
    if (path !== here().path) {
      scrollTo(0, 0);
      screen.focus({ preventScroll: true });
    }
    path = here().path;
    arrive();
  });
  for (const name of ["wheel", "touchstart", "keydown", "pointerdown"]) {
    addEventListener(name, () => waiting?.disconnect(), { passive: true });
  }
  addEventListener("pagehide", () => {
    leave();
    saveVisits();
  });
  arrive();
}
