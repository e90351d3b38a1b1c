import { classes, html, useEffect, useRef } from "./html.js";
import { Icon } from "./icons.js";

/** Its children are buttons and links. Choosing one closes it, and returns the focus to it. */
export function Menu({ label, icon, children, ...rest }) {
  const element = useRef();

  function close() {
    element.current.open = false;
    element.current.firstElementChild.focus();
  }

  function press(event) {
    if (!element.current.open) return;
    const items = [...element.current.querySelectorAll(".items :is(a, button:enabled)")];
    const place = items.indexOf(document.activeElement);
    if (event.key === "Escape") close();
    else if (event.key === "ArrowDown") items[(place + 1) % items.length]?.focus();
    else if (event.key === "ArrowUp") items.at(Math.max(place, 0) - 1)?.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  useEffect(() => {
    const stop = new AbortController();
    const leave = ({ target }) => {
      if (element.current && !element.current.contains(target)) element.current.open = false;
    };
    for (const name of ["click", "focusin"]) addEventListener(name, leave, { signal: stop.signal });
    return () => stop.abort();
  }, []);

  // It closes before the item acts, so that a dialog which the item opens comes back to the menu.
  const choose = ({ target }) => target.closest("a, button") && close();
  return html`
    <details ...${rest} class=${classes("menu", rest.class)} ref=${element} onKeyDown=${press}>
      <summary class="button" aria-label=${label}>
        ${icon && html`<${Icon} name=${icon} />`}<span>${label}</span>
      </summary>
      <div class="items" onClickCapture=${choose}>${children}</div>
    </details>
  `;
}

/** `tabs` is a list of [name, label, count]. */
export function Tabs({ tabs, value, onChange }) {
  function press(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.stopPropagation();
    const buttons = [...event.currentTarget.children];
    const next = (buttons.indexOf(event.target) + step + tabs.length) % tabs.length;
    onChange(tabs[next][0]);
    buttons[next].focus();
  }
  const tab = ([name, label, count]) => html`
    <button
      key=${name}
      type="button"
      role="tab"
      aria-selected=${name === value}
      tabindex=${name === value ? 0 : -1}
      onClick=${() => onChange(name)}
    >
      ${label}${count > 0 && html`<span class="count">${count}</span>`}
    </button>
  `;
  return html`<div class="tabs" role="tablist" onKeyDown=${press}>${tabs.map(tab)}</div>`;
}

/** A tab's content, which stays alive while it is hidden. */
export const Pane = ({ name, value, label, children }) => html`
  <div class="pane ${name}" role="tabpanel" aria-label=${label} hidden=${name !== value}>
    ${children}
  </div>
`;
