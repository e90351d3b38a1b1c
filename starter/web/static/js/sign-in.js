import { LanguageButton } from "./language.js";
import { Field, Input } from "./ui/controls.js";
import { Modal, overlay } from "./ui/dialogs.js";
import { dropDrafts } from "./ui/drafts.js";
import { Form, Submit } from "./ui/forms.js";
import { html, useState } from "./ui/html.js";
import { Problem } from "./ui/notices.js";
import { t } from "./words.js";

// The server sends a link with a wrong token here, without the token.
let cameByWrongLink = location.search === "?refused";
if (cameByWrongLink) history.replaceState(history.state, "", `./${location.hash}`);

// Every tab shows private things, so every tab must hear of a sign-out.
const signOuts = new BroadcastChannel("masthead:sign-out");
signOuts.onmessage = clearThisTab;

export async function clearEveryTab() {
  await dropDrafts();
  signOuts.postMessage(null);
  clearThisTab();
}

function clearThisTab() {
  addEventListener("pagehide", () => sessionStorage.clear());
  location.reload();
}

let pending;

/** Covers the page until the token is given. Every request that waits shares the one form. */
export function signIn() {
  return (pending ??= new Promise((done) => {
    const close = overlay(() => html`<${Gate} onSignedIn=${enter} />`);
    function enter() {
      [pending, cameByWrongLink] = [undefined, false];
      close();
      done();
    }
  }));
}

function Gate({ onSignedIn }) {
  const [given, setGiven] = useState("");
  const [, redraw] = useState();
  const fields = ({ error }) => html`
    <h1>${t("gate.title")}</h1>
    <p class="quiet">${t("gate.text")}</p>
    <${Field} label=${t("gate.token")}>
      <${Input} type="password" required autofocus autocomplete="current-password" value=${given} onChange=${setGiven} />
    <//>
    <${Problem} error=${error ?? (cameByWrongLink && !given && { message: t("gate.wrong_link") })} />
  `;
  return html`
    <${Modal} class="gate" aria-label=${t("gate.title")}>
      <header><p class="wordmark">Masthead</p><${LanguageButton} onSpoken=${() => redraw({})} /></header>
      <${Form}
        act=${() => exchange(tokenIn(given)).then(onSignedIn)}
        actions=${html`<${Submit}>${t("gate.enter")}<//>`}
      >
        ${fields}
      <//>
    <//>
  `;
}

/** People paste the token, the whole link that holds it, or its line from a settings file. */
function tokenIn(pasted) {
  const inLink = /[?&]token=([^&#\s]+)/.exec(pasted)?.[1];
  if (inLink) return new URLSearchParams(`token=${inLink}`).get("token");
  return pasted.trim().replace(/^(?:export )?MASTHEAD_TOKEN=["']?(.*?)["']?$/, "$1");
}

async function exchange(token) {
  if (!/^[ -~]+$/.test(token)) throw new Error(t("gate.wrong"));
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch("api/session", { method: "POST", headers }).catch(() => null);
  if (!response?.ok)
    throw new Error(t(response?.status === 401 ? "gate.wrong" : "error.unreachable"));
}
