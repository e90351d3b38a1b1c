import { h } from "./dom.js";
import { field, form } from "./forms.js";
import { t } from "./words.js";

let pending;

// Each tab has its own store of what was typed and found, so every tab must hear of a sign-out.
const signOuts = new BroadcastChannel("masthead:sign-out");
signOuts.onmessage = clearThisTab;

export function clearEveryTab() {
  signOuts.postMessage(null);
  clearThisTab();
}

function clearThisTab() {
  sessionStorage.clear();
  location.reload();
}

/** Covers the page until the token is given. Every request that waits shares the one form. */
export function signIn() {
  return (pending ??= new Promise((done) => {
    const token = h("input", {
      type: "password",
      required: true,
      autocomplete: "current-password",
    });
    const dialog = h(
      "dialog.gate",
      { "aria-label": t("gate.title"), onclose: () => pending && dialog.showModal() },
      form(
        async () => {
          await exchange(token.value.trim());
          pending = undefined;
          dialog.remove();
          done();
        },
        h("p.wordmark", "Masthead"),
        h("h1", t("gate.title")),
        h("p.quiet", t("gate.text")),
        field(t("gate.token"), token),
        h(".actions", h("button.primary", t("gate.enter"))),
      ),
    );
    document.body.appendChild(dialog).showModal();
  }));
}

async function exchange(token) {
  if (!/^[ -~]+$/.test(token)) throw new Error(t("gate.wrong"));
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch("api/session", { method: "POST", headers }).catch(() => null);
  if (!response?.ok) throw new Error(t(response ? "gate.wrong" : "error.unreachable"));
}
