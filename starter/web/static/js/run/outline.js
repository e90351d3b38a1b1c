import { post, runPath } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { button, field, form, iconButton, jotted, kept, linesOf } from "../forms.js";
import { t } from "../words.js";

export function outlineEditor(run) {
  const key = `outline.${run.run_id}.${run.outline_id}`;
  const outline = jotted.read(key) ?? structuredClone(run.outline);
  const list = h("ol.outline");

  function bound(target, name, control, read = ({ value }) => value) {
    control.value = [target[name] ?? []].flat().join("\n");
    control.addEventListener("input", () => {
      target[name] = read(control);
      jotted.write(key, outline);
    });
    return control;
  }

  /** `builds_on` counts sections from 1, so it has to follow them when they move. */
  function arrange(sections, focused) {
    const renumber = (number) => sections.indexOf(outline.sections[number - 1]) + 1;
    for (const plan of sections) plan.builds_on = plan.builds_on.map(renumber).filter(Boolean);
    outline.sections = sections;
    jotted.write(key, outline);
    fill(list, sections.map(row));
    list.children[focused]?.querySelector("input").focus();
  }

  function row(plan, place, all) {
    const others = all.toSpliced(place, 1);
    const move = (to) => () => arrange(others.toSpliced(to, 0, plan), to);
    const control = (picture, name, act, isPossible) =>
      Object.assign(iconButton(picture, t(name), act), { disabled: !isPossible });
    const lines = (name) =>
      field(t(`outline.${name}`), bound(plan, name, h("textarea", { rows: 3 }), linesOf));
    const label = (name) => ({
      "aria-label": t(name, { n: place + 1 }),
      placeholder: t(name, { n: place + 1 }),
    });
    return h(
      "li",
      h("span.number", place + 1),
      h(
        ".what",
        bound(
          plan,
          "heading",
          h("input.headline", { required: true, maxlength: 200, ...label("outline.heading") }),
        ),
        bound(plan, "questions", h("textarea", label("outline.questions")), linesOf),
        lines("queries"), // Never folded away, since approving lets their words out.
        h(
          "details.further",
          h("summary", icon("right"), t("outline.details")),
          field(t("outline.goal"), bound(plan, "goal", h("textarea", { maxlength: 1000 }))),
          lines("covers"),
        ),
      ),
      h(
        ".tools",
        control("up", "outline.up", move(place - 1), place > 0),
        control("down", "outline.down", move(place + 1), place < others.length),
        control(
          "bin",
          "outline.remove",
          () => arrange(others, Math.max(0, place - 1)),
          others.length,
        ),
      ),
    );
  }

  async function answer(body) {
    await post(runPath(run.run_id, "/approve"), { outline_id: run.outline_id, ...body });
    jotted.drop(key);
  }

  const isEdited = () => JSON.stringify(outline) !== JSON.stringify(run.outline);
  const add = () => arrange([...outline.sections, { builds_on: [] }], outline.sections.length);
  const feedback = kept(`${key}.feedback`, h("textarea", { rows: 2, required: true }));
  fill(list, outline.sections.map(row));
  return [
    h(
      "section.card.asking",
      h("h2", t("outline.title")),
      h("p.quiet", t("outline.text")),
      form(
        () => answer(isEdited() ? { outline } : {}),
        field(
          t("outline.name"),
          bound(outline, "title", h("input.headline", { required: true, maxlength: 300 })),
        ),
        outline.reading &&
          field(t("outline.reading"), bound(outline, "reading", h("textarea", { maxlength: 500 }))),
        list,
        h(
          ".actions.apart",
          button("", t("outline.add"), add, "plus"),
          h("button.primary", t("outline.approve")),
        ),
      ),
    ),
    h(
      "section.card.asking",
      form(
        () => answer({ feedback: feedback.value }),
        field(t("outline.feedback"), feedback),
        h(".actions", h("button", t("outline.send"))),
      ),
    ),
  ];
}
