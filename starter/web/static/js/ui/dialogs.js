import { t } from "../words.js";
import { Button } from "./controls.js";
import { Form, Submit } from "./forms.js";
import { classes, html, render, useLayoutEffect, useRef } from "./html.js";

/** Covers the page for as long as it is rendered, and then gives the focus back. */
export function Modal({ onClose, children, ...rest }) {
  const element = useRef();
  useLayoutEffect(() => {
    const [opener, dialog] = [document.activeElement, element.current];
    dialog.showModal();
    return () => {
      element.current = null;
      dialog.close();
      if (opener?.isConnected) opener.focus({ preventScroll: true });
    };
  }, []);
  // One that has no `onClose` cannot be dismissed.
  const closed = () => element.current && (onClose ? onClose() : element.current.showModal());
  return html`<dialog ref=${element} ...${rest} onClose=${closed}>${children}</dialog>`;
}

/** With `act` it is a form, which closes once that has succeeded. */
export function Dialog({ title, confirm, danger, act, deliberate, onClose, children, ...rest }) {
  const dismiss = html`<${Button} onClick=${onClose}>${t(act ? "dismiss" : "close")}<//>`;
  const agree = html`<${Submit} class=${classes("primary", danger && "danger")}>${confirm}<//>`;
  async function finish(value) {
    await act(value);
    onClose();
  }
  return html`
    <${Modal} aria-label=${title} onClose=${onClose} ...${rest}>
      <h2>${title}</h2>
      ${
        act
          ? html`<${Form} act=${finish} deliberate=${deliberate} actions=${[dismiss, agree]}>${children}<//>`
          : html`${children}<div class="actions">${dismiss}</div>`
      }
    <//>
  `;
}

/** Renders `build(close)` outside the screen, until it is closed. */
export function overlay(build) {
  const holder = document.body.appendChild(document.createElement("div"));
  function close() {
    render(null, holder);
    holder.remove();
  }
  render(build(close), holder);
  return close;
}

/** Asks before doing `act`. Leaving the screen withdraws the question. */
export function confirm({ text, ...question }) {
  const close = overlay(
    (onClose) => html`<${Dialog} ...${question} onClose=${onClose}><p>${text}</p><//>`,
  );
  addEventListener("hashchange", close, { once: true });
}
