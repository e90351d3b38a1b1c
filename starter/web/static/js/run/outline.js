import {
  Button,
  dropDrafts,
  Field,
  Form,
  Further,
  html,
  IconButton,
  Input,
  linesOf,
  post,
  Problem,
  runPath,
  Submit,
  t,
  TextArea,
  useAction,
  useDraft,
  useEffect,
  useRef,
} from "../ui.js";

const MOST_SECTIONS = 40;
const LISTS = ["questions", "queries", "covers"];

/** The outline as it is edited: lists are text, and each section has a key that moves with it. */
function editable(outline) {
  const asText = (plan) => Object.fromEntries(LISTS.map((name) => [name, plan[name].join("\n")]));
  return {
    ...outline,
    sections: outline.sections.map((plan, key) => ({ ...plan, ...asText(plan), key })),
  };
}

function sendable(outline) {
  const asLists = (plan) => Object.fromEntries(LISTS.map((name) => [name, linesOf(plan[name])]));
  const tidy = ({ key, ...plan }) => ({ ...plan, ...asLists(plan), heading: plan.heading.trim() });
  return { ...outline, title: outline.title.trim(), sections: outline.sections.map(tidy) };
}

export function OutlineEditor({ run, onAnswered }) {
  const drafts = `run.${run.run_id}.outline.`;
  const proposed = editable(run.outline);
  const [outline, setOutline, undo] = useDraft(drafts + run.outline_id, proposed);
  const [feedback, setFeedback, forgetFeedback] = useDraft(`${drafts}feedback`);
  const isEdited = JSON.stringify(sendable(outline)) !== JSON.stringify(sendable(proposed));
  const change = (name) => (value) => setOutline((now) => ({ ...now, [name]: value }));

  async function answer(more) {
    const edited = isEdited ? { outline: sendable(outline) } : {};
    await post(runPath(run.run_id, "/approve"), { outline_id: run.outline_id, ...edited, ...more });
    await onAnswered();
  }
  // The edits stay here until an approval, in case the run is cancelled while it plans again.
  const planAgain = () => answer({ feedback }).then(forgetFeedback);
  const approval = useAction(() => answer({}).then(() => dropDrafts(drafts)));

  // Not a form, so that no key but one on its own button approves it.
  return html`
    <section class="card asking">
      <h2>${t("outline.title")}</h2>
      <p class="quiet">${t("outline.text")}</p>
      <div class="about">
        <${Field} label=${t("outline.name")}>
          <${Input} class="headline" maxlength="300" value=${outline.title} onChange=${change("title")} />
        <//>
        ${
          run.outline.reading &&
          html`<${Field} label=${t("outline.reading")}>
          <${TextArea} maxlength="500" value=${outline.reading} onChange=${change("reading")} />
        <//>`
        }
        <${FrontMatter} lines=${outline.front_matter ?? []} onChange=${change("front_matter")} />
      </div>
      <${Sections} sections=${outline.sections} onChange=${change("sections")}>
        ${isEdited && html`<${Button} class="link" onClick=${undo}>${t("outline.undo")}<//>`}
      <//>
      <${Problem} error=${approval.error} />
      <div class="actions">
        <${Button} class="primary" onClick=${approval.run}>${t("outline.approve")}<//>
      </div>
    </section>
    <section class="card asking">
      <${Form} act=${planAgain} actions=${html`<${Submit} class="">${t("outline.send")}<//>`}>
        <${Field} label=${t("outline.feedback")} hint=${isEdited && t("outline.kept")}>
          <${TextArea} rows="2" required value=${feedback} onChange=${setFeedback} />
        <//>
      <//>
    </section>
  `;
}

function FrontMatter({ lines, onChange }) {
  const field = (line, place) => html`
    <${Field} label=${line.name}>
      <${Input} value=${line.value} onChange=${(value) => onChange(lines.with(place, { ...line, value }))} />
    <//>
  `;
  return html`<div class="fields">${lines.map(field)}</div>`;
}

function Sections({ sections, onChange, children }) {
  const [list, wanted] = [useRef(), useRef()];
  useEffect(() => {
    const [place, control] = wanted.current ?? [];
    const row = list.current.children[place];
    (row?.querySelector(`${control}:enabled`) ?? row?.querySelector("input"))?.focus();
    wanted.current = undefined;
  }, [sections]);

  /** `builds_on` counts sections from 1, so it has to follow them when they move. */
  function arrange(order, place, control = "input") {
    const renumber = (number) => order.indexOf(sections[number - 1]) + 1;
    wanted.current = [place, control];
    onChange(
      order.map((plan) => ({ ...plan, builds_on: plan.builds_on.map(renumber).filter(Boolean) })),
    );
  }

  function row(plan, place) {
    const others = sections.toSpliced(place, 1);
    const move = (to, control) => () => arrange(others.toSpliced(to, 0, plan), to, control);
    const remove = () => arrange(others, Math.max(0, place - 1));
    const edit = (changed) => onChange(sections.with(place, changed));
    return html`
      <${Section} key=${plan.key} plan=${plan} number=${place + 1} onChange=${edit}>
        <${IconButton} class="up" icon="up" label=${t("outline.up")} disabled=${!place} onClick=${move(place - 1, ".up")} />
        <${IconButton} class="down" icon="down" label=${t("outline.down")} disabled=${place === others.length} onClick=${move(place + 1, ".down")} />
        <${IconButton} icon="bin" label=${t("outline.remove")} disabled=${!others.length} onClick=${remove} />
      <//>
    `;
  }

  const key = Math.max(...sections.map((plan) => plan.key)) + 1;
  const add = () => arrange([...sections, { heading: "", builds_on: [], key }], sections.length);
  return html`
    <ol class="outline" ref=${list}>${sections.map(row)}</ol>
    <div class="actions apart">
      <${Button} icon="plus" disabled=${sections.length >= MOST_SECTIONS} onClick=${add}>${t("outline.add")}<//>
      ${children}
    </div>
  `;
}

function Section({ plan, number, onChange, children }) {
  const bound = (name) => ({
    value: plan[name],
    onChange: (value) => onChange({ ...plan, [name]: value }),
  });
  const unlabelled = (name) => {
    const label = t(`outline.${name}`, { n: number });
    return { ...bound(name), "aria-label": label, placeholder: label };
  };
  const labelled = (name, more) =>
    html`<${Field} label=${t(`outline.${name}`)}><${TextArea} ...${bound(name)} ...${more} /><//>`;
  const columns = (plan.columns ?? []).map((column) => column.name);
  // The searches are never folded away, since approving lets their words out.
  return html`
    <li>
      <span class="number">${number}</span>
      <div class="what">
        <${Input} class="headline" maxlength="200" aria-invalid=${!plan.heading.trim()} ...${unlabelled("heading")} />
        ${!plan.sums_up && html`<${TextArea} ...${unlabelled("questions")} />`}
        ${columns.length > 0 && html`<p class="hint">${t("outline.grid", { columns })}</p>`}
        ${plan.sums_up ? html`<p class="hint">${t("outline.sums_up")}</p>` : labelled("queries")}
        <${Further} label=${t("outline.details")}>${labelled("goal", { maxlength: 1000 })}${labelled("covers")}<//>
      </div>
      <div class="tools">${children}</div>
    </li>
  `;
}
