// The request for a new run, while it is a draft. Its options are held as they were typed.

import {
  dropDrafts,
  fileIdentity,
  linesOf,
  post,
  readDraft,
  useDraft,
  useFiles,
  writeDraft,
} from "../ui.js";

const LINES = ["guidelines", "urls", "share"];
const NUMBERS = ["sections", "words", "budget", "max_tokens"];
// The form's shapes that take the user's own outline, with the server's name for each.
export const WITH_OWN_OUTLINE = { own: "report", own_memo: "memo" };
const NOTHING_REUSED = { files: [], template: false };

export function useRequest() {
  const [options, setOptions] = useDraft("start.options", {});
  const [reuse, setReuse] = useDraft("start.reuse", NOTHING_REUSED);
  const [files, setFiles, areFilesRead] = useFiles("start.files");
  const [templates, setTemplates, isTemplateRead] = useFiles("start.template");
  return {
    options,
    set: (name, value) => setOptions((now) => ({ ...now, [name]: value })),
    reuse,
    setReuse,
    files,
    setFiles,
    templates,
    setTemplates,
    isReady: areFilesRead && isTemplateRead,
  };
}

/** Fills the form with an earlier run's request. Its files stay on the server until Start. */
export async function startLike(runId, { options, files, has_template: template }) {
  await dropDrafts("start.");
  const typed = ([name, value]) => {
    if (!Array.isArray(value) || name === "formats") return [name, value];
    return [name, value.join(LINES.includes(name) ? "\n" : ", ")];
  };
  const shape = options.outline ? { shape: options.shape === "memo" ? "own_memo" : "own" } : {};
  writeDraft("start.options", {
    ...Object.fromEntries(Object.entries(options).map(typed)),
    ...shape,
  });
  writeDraft("start.reuse", { run_id: runId, files, template });
}

/** An option that is blank, or as the server has it anyway, is left to the server's settings. */
function chosen({ outline, shape, ...options }, defaults) {
  function read([name, value]) {
    if (typeof value !== "string") return [name, value];
    if (LINES.includes(name)) return [name, linesOf(value)];
    return [name, NUMBERS.includes(name) && value ? Number(value) : value.trim()];
  }
  const isChosen = ([name, value]) =>
    name === "formats" || (value.length !== 0 && value !== defaults[name]);
  const all = Object.entries({ ...options, shape: WITH_OWN_OUTLINE[shape] ?? shape ?? "" });
  return {
    ...Object.fromEntries(all.map(read).filter(isChosen)),
    ...(shape in WITH_OWN_OUTLINE && { outline }),
  };
}

/** Starts the run, forgets the draft, and gives the server's answer. */
export async function send({ options, reuse, files, templates }, defaults) {
  const isReusing = reuse.files.length > 0 || reuse.template;
  const wanted = { ...chosen(options, defaults), check_files: true, ...(isReusing && { reuse }) };
  const body = new FormData();
  body.append("request", JSON.stringify(wanted));
  for (const file of files) body.append("files", file);
  for (const file of templates) body.append("template", file);
  const key = keyFor(JSON.stringify([wanted, [...files, ...templates].map(fileIdentity)]));
  const run = await post("runs", body, { headers: { "Idempotency-Key": key } });
  await dropDrafts("start.");
  return run;
}

/** The same request has the same key, so trying again after a lost answer starts no second run. */
function keyFor(request) {
  const last = readDraft("start.key");
  if (last?.request === request) return last.key;
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  writeDraft("start.key", { request, key });
  return key;
}
