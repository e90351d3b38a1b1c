import { get, runPath } from "../api.js";
import { h, icon } from "../dom.js";
import { field, select } from "../forms.js";
import { entitle, go, runPlace } from "../places.js";
import { badge, empty, heading, load } from "../widgets.js";
import { moment, t } from "../words.js";

export function comparison({ id, query, signal }) {
  entitle(t("compare"));
  const page = h(".page");
  const fetch = () =>
    Promise.all([get(runPath(id), {}, signal), get(runPath(id, "/changes"), query, signal)]);
  load(page, fetch, ([run, compared]) => {
    const { before, after, changes } = compared;
    const versions = run.versions.map(({ version, created_at }) => [
      version,
      `${t("version", { n: version })} · ${moment(created_at)}`,
    ]);
    const choice = (name) => {
      const onchange = ({ target }) =>
        go(runPlace(id, "/changes", { before, after, [name]: target.value }));
      return field(t(`compare.${name}`), select(versions, compared[name], { onchange }));
    };
    const back = h(
      "a.button",
      { href: runPlace(id, "/report", { version: after }) },
      icon("left"),
      t("run.read", { n: after }),
    );
    return [
      heading(t("compare"), compared.title, back),
      h(".fields.pair", choice("before"), choice("after")),
      changes.length
        ? h(
            "ul.rows.changes",
            changes.map((change) => row(id, compared, change)),
          )
        : empty("check", t("compare.same"), t("compare.same.text")),
    ];
  });
  return page;
}

function row(id, compared, change) {
  const side = (name, tag) => {
    if (!change[name]) return h("span");
    const href = runPlace(id, "/report", {
      version: compared[name],
      claim: change[`${name}_claim`],
    });
    const shown = marked(change[name], change[`${name}_words`], tag);
    return h("a", { href, class: name, lang: compared.language }, shown);
  };
  return h("li", badge("change", change.kind), side("before", "del"), side("after", "ins"));
}

/** Spans count code points, as the server does. */
function marked(text, spans, tag) {
  const letters = [...text];
  const edges = [0, ...spans.flat(), letters.length];
  return edges.slice(1).map((end, place) => {
    const piece = letters.slice(edges[place], end).join("");
    return place % 2 ? h(tag, piece) : piece;
  });
}
