// The interface's language. A report keeps its own.

const KEY = "masthead.language";
let words = {};
export let language = "en";

export async function speak(chosen) {
  const wanted = chosen ?? localStorage.getItem(KEY) ?? navigator.language;
  const next = wanted.startsWith("zh") ? "zh" : "en";
  words = await (await fetch(`static/words/${next}.json`)).json();
  language = next;
  if (chosen) localStorage.setItem(KEY, chosen);
  document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
  dispatchEvent(new Event("spoken"));
}

/** A phrase by its key. One with two forms, as in "1 page|{n} pages", goes by `n`. */
export function t(key, values = {}) {
  if (!(key in words)) console.error(`No words for ${key}`);
  const forms = (words[key] ?? key).split("|");
  const phrase = values.n === 1 ? forms[0] : forms.at(-1);
  return phrase.replace(/\{(\w+)\}/g, (_, name) =>
    name === "field" ? fieldName(values.field) : worded(values[name]),
  );
}

/** The label under which the page shows what the server calls `name`. */
const fieldName = (name) => words[`option.${name}`] ?? named("field", name);

function worded(value) {
  if (typeof value === "number") return number(value);
  if (!Array.isArray(value)) return value?.text === undefined ? (value ?? "") : say(value);
  const hasSentences = value.some((each) => each.text !== undefined);
  return value.map(worded).join(hasSentences ? "\n" : t("list.comma"));
}

export const knows = (said) => `said.${said.kind}` in words;

/** A message from the server, which is a kind with values, in the page's language. */
export function say(said) {
  if (!said) return "";
  return knows(said) ? t(`said.${said.kind}`, said.values) : said.text;
}

/** For names that the server gives, which may be newer than these pages or the user's own. */
export const named = (group, name) => words[`${group}.${name}`] ?? name;

/** Those who use no projects need not hear of the one that they have. */
export const projectName = (name) => name !== "default" && name;

const locale = () => (navigator.language.startsWith(language) ? navigator.language : language);

export const number = (value) => value.toLocaleString(locale());
export const day = (time) => new Date(time).toLocaleDateString(locale(), { dateStyle: "medium" });
export const moment = (time) =>
  new Date(time).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });
/** An ISO date, or as much of one as is known. It is the same day in every time zone. */
export const calendarDate = (date) =>
  /^\d{4}-\d\d-\d\d$/.test(date) ? day(`${date}T12:00`) : date;
export const clock = (time) => new Date(time).toLocaleTimeString(locale(), { hourCycle: "h23" });

export function dollars(amount) {
  if (amount == null) return t("cost.unknown");
  if (amount > 0 && amount < 0.001) return "<$0.001";
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 3 : 2)}`;
}

export function duration(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  if (hours) return t("time.hours", { h: hours, m: minutes });
  return minutes
    ? t("time.minutes", { m: minutes, s: whole % 60 })
    : t("time.seconds", { s: whole });
}

export function ago(time) {
  const minutes = (Date.now() - new Date(time)) / 60_000;
  if (minutes < 1) return t("time.now");
  if (minutes >= 24 * 60) return day(time);
  const [count, unit] = minutes < 60 ? [minutes, "minute"] : [minutes / 60, "hour"];
  return new Intl.RelativeTimeFormat(locale()).format(-Math.floor(count), unit);
}
