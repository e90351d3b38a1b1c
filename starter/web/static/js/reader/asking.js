import { post, runPath } from "../api.js";
import { fill, h } from "../dom.js";
import { form, jotted, kept } from "../forms.js";
import { t } from "../words.js";
import { build, sentences } from "./article.js";
import { evidenceOf } from "./evidence.js";

/** Questions about a report. Each answer is checked as a section is, and opens its own evidence. */
export function askPane(id) {
  const key = `asked.${id}`;
  const earlier = () => jotted.read(key) ?? [];
  const thread = h(".thread", { "aria-live": "polite" }, earlier().map(exchange));
  const question = kept(
    `ask.${id}`,
    h("textarea", {
      rows: 2,
      required: true,
      placeholder: t("ask.placeholder"),
      "aria-label": t("ask"),
    }),
  );

  async function send() {
    const asked = question.value;
    const waiting = h(
      ".exchange",
      h("h3", asked),
      h("p.hint.waiting", h("i.spinner"), t("ask.waiting")),
    );
    thread.append(waiting);
    try {
      const answer = await post(runPath(id, "/ask"), { question: asked });
      jotted.write(key, [...earlier(), { asked, answer }]);
      thread.appendChild(exchange({ asked, answer })).scrollIntoView({ block: "nearest" });
    } finally {
      waiting.remove();
    }
    if (question.value === asked) question.value = "";
    jotted.write(`ask.${id}`, question.value);
  }

  return [
    h("p.hint", t("ask.text")),
    thread,
    form(send, question, h(".actions", h("button.primary", t("ask")))),
  ];
}

function exchange({ asked, answer: { reading, message } }) {
  const note = message && h("p.notice.warn", message);
  if (!reading) return h(".exchange", h("h3", asked), note);
  const text = h(".prose", { lang: reading.report.language }, reading.article.map(build));
  const backing = h(".backing");
  const { mark } = sentences(text, (claim) => {
    const sentence = mark(claim);
    [...text.children].find((block) => block.contains(sentence)).after(backing);
    fill(backing, evidenceOf(reading, claim)).scrollIntoView({ block: "nearest" });
  });
  return h(".exchange", h("h3", asked), note, text);
}
