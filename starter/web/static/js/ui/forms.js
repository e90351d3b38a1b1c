import { classes, createContext, html, useContext, useRef, useState } from "./html.js";
import { Problem } from "./notices.js";

const Busy = createContext(false);

/** `run` does `act`, unless it is already at work. It never throws: a failure becomes `error`. */
export function useAction(act) {
  const [state, setState] = useState({ busy: false, error: null });
  const working = useRef(false);
  async function run(...given) {
    if (working.current) return undefined;
    working.current = true;
    setState({ busy: true, error: null });
    let failure = null;
    try {
      return await act(...given);
    } catch (error) {
      failure = error;
      if (error instanceof TypeError) reportError(error); // A fault of the page's own.
    } finally {
      working.current = false;
      setState({ busy: false, error: failure });
    }
  }
  return { ...state, run, clear: () => setState({ busy: working.current, error: null }) };
}

/**
 * While `act` runs the form is busy. If it fails, the cause is shown and the input stays.
 * `act` gets the value of the button that was pressed. Ctrl+Enter submits from any field.
 * A `deliberate` form spends money, so plain Enter in one of its fields does not submit it.
 */
export function Form({ act, actions, deliberate, children, ...rest }) {
  const action = useAction(act);

  function submit(event) {
    event.preventDefault();
    event.stopPropagation();
    action.run(event.submitter?.value);
  }

  function press(event) {
    const form = event.currentTarget;
    if (event.key !== "Enter" || event.isComposing || event.target.form !== form) return;
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      form.requestSubmit(form.querySelector("button[type=submit].primary"));
    } else if (deliberate && event.target.matches("input:not([type=file]), select")) {
      event.preventDefault();
    }
  }

  // A field that is folded away cannot show what is wrong with it.
  const unfold = (event) => event.target.closest("details")?.setAttribute("open", "");
  return html`
    <form ...${rest} aria-busy=${action.busy} onSubmit=${submit} onKeyDown=${press} onInvalidCapture=${unfold}>
      <${Busy.Provider} value=${action.busy}>
        ${typeof children === "function" ? children(action) : children}
        ${typeof children !== "function" && html`<${Problem} error=${action.error} />`}
        ${actions && html`<div class="actions">${actions}</div>`}
      <//>
    </form>
  `;
}

export function Submit({ class: look = "primary", children, ...rest }) {
  const busy = useContext(Busy);
  return html`
    <button type="submit" ...${rest} class=${classes(look, busy && "busy")}>${children}</button>
  `;
}
