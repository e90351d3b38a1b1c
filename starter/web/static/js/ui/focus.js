// When the focused element leaves the page, a browser sends the keyboard back to the very top.

/** From now on, the focus goes to the nearest thing that is left of that element's surroundings. */
export function keepFocusInPlace() {
  let surroundings = [];
  addEventListener("focusin", (event) => (surroundings = event.composedPath()));

  function recover() {
    const [focused] = surroundings;
    if (!focused || focused.isConnected || document.activeElement !== document.body) return;
    const nearest = surroundings.find((each) => each.isConnected && each.checkVisibility?.());
    const place = nearest?.closest("main *, dialog *") ?? document.getElementById("screen");
    if (!place.hasAttribute("tabindex")) {
      place.tabIndex = -1;
      place.classList.add("place");
    }
    place.focus({ preventScroll: true });
  }
  new MutationObserver(recover).observe(document.body, { childList: true, subtree: true });
}
