import { t } from "../words.js";
import { classes, html, useEffect, useRef } from "./html.js";
import { Icon } from "./icons.js";

/** `kind` is "warn", "good" or nothing. A link among the children stands at the far end. */
export const Notice = ({ kind, icon = kind === "warn" && "alert", children, ...rest }) => html`
  <div role="status" ...${rest} class=${classes("notice", kind, rest.class)}>
    ${icon && html`<${Icon} name=${icon} />`}${children}
  </div>
`;

/** Another program's own words, which cannot be translated. They stay folded until asked for. */
export const Detail = ({ text }) =>
  text &&
  html`<details class="detail"><summary>${t("error.detail")}</summary><p>${text}</p></details>`;

export function Problem({ error }) {
  const element = useRef();
  useEffect(() => void element.current?.scrollIntoView({ block: "nearest" }), [error]);
  if (!error) return null;
  return html`
    <div class="problem" ref=${element}>
      <${Icon} name="alert" />
      <div><p role="alert">${error.message}</p><${Detail} text=${error.detail} /></div>
    </div>
  `;
}

export function toast(text, isProblem = false) {
  const note = document.createElement("p");
  note.className = classes("toast", isProblem && "bad");
  note.textContent = text;
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), isProblem ? 9000 : 4000);
}
