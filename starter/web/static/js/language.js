import { Button } from "./ui/controls.js";
import { html } from "./ui/html.js";
import { language, speak, t } from "./words.js";

export function LanguageButton({ onSpoken }) {
  const [other, name] = language === "zh" ? ["en", "English"] : ["zh", "中文"];
  const unreachable = () => Promise.reject(new Error(t("error.unreachable")));
  const change = () => speak(other).then(onSpoken, unreachable);
  return html`<${Button} class="language" lang=${other} onClick=${change}>${name}<//>`;
}
