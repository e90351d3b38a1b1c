import { Field, Form, html, post, runPath, Submit, t, TextArea, useDraft } from "../ui.js";

export function Questions({ run, onAnswered }) {
  const [answers, setAnswers, forget] = useDraft(`run.${run.run_id}.clarifications`, {});
  async function send() {
    const inOrder = run.questions.map((_, place) => answers[place] ?? "");
    await post(runPath(run.run_id, "/answer"), { answers: inOrder });
    await onAnswered();
    forget();
  }
  const field = (question, place) => html`
    <${Field} label=${question}>
      <${TextArea} rows="2" value=${answers[place]} onChange=${(text) => setAnswers((all) => ({ ...all, [place]: text }))} />
    <//>
  `;
  return html`
    <section class="card asking">
      <h2>${t("questions.title")}</h2>
      <p class="quiet">${t("questions.text")}</p>
      <${Form} act=${send} actions=${html`<${Submit}>${t("questions.send")}<//>`}>
        ${run.questions.map(field)}
      <//>
    </section>
  `;
}
