import { named } from "../words.js";
import { classes, html } from "./html.js";
import { Icon } from "./icons.js";

/** Its children are the screen's main actions. */
export const Heading = ({ title, text, children }) => html`
  <header class="heading">
    <div><h1>${title}</h1>${text && html`<p class="quiet">${text}</p>`}</div>
    ${children}
  </header>
`;

export const Badge = ({ group, name }) =>
  html`<span class="badge ${name}">${named(group, name)}</span>`;

export const Facts = ({ parts }) => html`
  <p class="facts">${parts
    .flat()
    .filter(Boolean)
    .map((part) => html`<span>${part}</span>`)}</p>
`;

export const Empty = ({ icon, title, text, children, ...rest }) => html`
  <div class="empty" ...${rest}>
    <${Icon} name=${icon} /><h2>${title}</h2>${text && html`<p>${text}</p>`}${children}
  </div>
`;

export const Further = ({ label, children, ...rest }) => html`
  <details ...${rest} class=${classes("further", rest.class)}>
    <summary><${Icon} name="right" />${label}</summary>
    ${children}
  </details>
`;

export const Table = ({ columns, rows }) => html`
  <div class="grid" tabindex="0">
    <table>
      <thead><tr>${columns.map((name) => html`<th>${name}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
    </table>
  </div>
`;

/** A link to a source. An address that is not of the web gives plain text. */
export const Outward = ({ href, children, ...rest }) =>
  /^https?:\/\//i.test(href ?? "")
    ? html`<a ...${rest} href=${href} target="_blank" rel="noreferrer">${children}</a>`
    : html`<span ...${rest}>${children}</span>`;

export const siteOf = (address) =>
  /^https?:\/\/(?:www\.)?([^/?#]+)/i.exec(address ?? "")?.[1] ?? "";
