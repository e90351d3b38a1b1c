// Controls take a `value`, and call `onChange` with the new one.

import { classes, html, useEffect, useRef, useState } from "./html.js";
import { Icon } from "./icons.js";
import { toast } from "./notices.js";

const TYPING_MILLISECONDS = 300;

/** While an async `onClick` works, the button is busy but keeps the focus. A failure is a toast. */
export function Button({ icon, onClick, children, ...rest }) {
  const [busy, setBusy] = useState(false);
  async function press(event) {
    const work = busy ? null : onClick?.(event);
    if (!(work instanceof Promise)) return;
    setBusy(true);
    await work.catch((error) => toast(error.message, true));
    setBusy(false);
  }
  return html`
    <button type="button" ...${rest} class=${classes(rest.class, busy && "busy")} onClick=${press}>
      ${icon && !busy && html`<${Icon} name=${icon} />`}
      ${typeof children === "string" ? html`<span>${children}</span>` : children}
    </button>
  `;
}

export const IconButton = ({ label, ...rest }) => html`
  <${Button} title=${label} aria-label=${label} ...${rest} class=${classes("bare", rest.class)} />
`;

export const Field = ({ label, hint, children, ...rest }) => html`
  <label class=${classes("field", rest.class)}>
    <span class="label">${label}</span>${children}${hint && html`<span class="hint">${hint}</span>`}
  </label>
`;

const typed = ({ value, onChange, inputRef, ...rest }) => ({
  ...rest,
  ref: inputRef,
  value: value ?? "",
  onInput: (event) => onChange(event.target.value),
});

export const Input = (properties) => html`<input ...${typed(properties)} />`;

export const TextArea = (properties) => html`<textarea ...${typed(properties)} />`;

/** `options` is a list of [value, label]. */
export const Select = ({ options, value, onChange, ...rest }) => html`
  <select ...${rest} value=${value ?? ""} onChange=${(event) => onChange(event.target.value)}>
    ${options.map(([each, label]) => html`<option key=${each} value=${each}>${label}</option>`)}
  </select>
`;

export const Toggle = ({ label, checked, onChange, ...rest }) => html`
  <label class="toggle">
    <input
      type="checkbox"
      ...${rest}
      checked=${Boolean(checked)}
      onChange=${(event) => onChange(event.target.checked)}
    />
    <span>${label}</span>
  </label>
`;

/** Calls `onChange` once the typing pauses, and never in the middle of a Chinese word. */
export function SearchBox({ label, value = "", onChange }) {
  const [text, setText] = useState(value);
  const [timer, latest] = [useRef(), useRef()];
  latest.current = { onChange, told: latest.current?.told ?? value };
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    if (value !== latest.current.told) setText(value);
    latest.current.told = value;
  }, [value]);

  function settle({ target, isComposing }) {
    setText(target.value);
    clearTimeout(timer.current);
    if (isComposing) return;
    timer.current = setTimeout(() => {
      latest.current.told = target.value.trim();
      latest.current.onChange(latest.current.told);
    }, TYPING_MILLISECONDS);
  }
  return html`
    <div class="search">
      <${Icon} name="search" />
      <input
        type="search"
        value=${text}
        placeholder=${label}
        aria-label=${label}
        onInput=${settle}
        oncompositionend=${settle}
      />
    </div>
  `;
}

export const linesOf = (text) =>
  (text ?? "")
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
