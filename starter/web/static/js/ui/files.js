import { t } from "../words.js";
import { Button, IconButton } from "./controls.js";
import { classes, html, useRef, useState } from "./html.js";
import { Icon } from "./icons.js";

export const fileIdentity = (file) => [file.name, file.size, file.lastModified].join();

/** Both lists as one, in which no file stands twice. */
export const withFiles = (files, added) => [
  ...new Map([...files, ...added].map((file) => [fileIdentity(file), file])).values(),
];

/** An area that takes dropped files, and the files in dropped folders. */
export function FileDrop({ onFiles, children, ...rest }) {
  const [isOver, setOver] = useState(false);

  function hover(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setOver(true);
  }

  async function drop(event) {
    setOver(false);
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    if (!items.length) return;
    event.preventDefault();
    const found = items.map((item) => filesIn(item.webkitGetAsEntry()) ?? item.getAsFile());
    onFiles((await Promise.all(found)).flat(Infinity));
  }
  return html`
    <div
      ...${rest}
      class=${classes(rest.class, isOver && "dropping")}
      onDragOver=${hover}
      onDragLeave=${() => setOver(false)}
      onDrop=${drop}
    >
      ${children}
    </div>
  `;
}

function filesIn(entry) {
  if (!entry) return null;
  if (entry.isFile) return new Promise((done, fail) => entry.file(done, fail));
  return filesInFolder(entry.createReader());
}

async function filesInFolder(reader) {
  const entries = await new Promise((done, fail) => reader.readEntries(done, fail));
  if (!entries.length) return [];
  const visible = entries.filter((entry) => !entry.name.startsWith("."));
  return Promise.all([...visible.map(filesIn), filesInFolder(reader)]);
}

/** Opens the file chooser. Its child is its label. */
export function FileButton({ onFiles, accept, multiple = true, children, ...rest }) {
  const input = useRef();
  function take({ target }) {
    const files = [...target.files];
    target.value = "";
    if (files.length) onFiles(files);
  }
  return html`
    <${Button} icon="clip" ...${rest} onClick=${() => input.current.click()}>${children}<//>
    <input type="file" hidden ref=${input} accept=${accept} multiple=${multiple} onChange=${take} />
  `;
}

export function FileChips({ files, onRemove }) {
  const chip = (file) => html`
    <li key=${fileIdentity(file)}>
      <${Icon} name="file" /><span>${file.name}</span>
      <${IconButton}
        icon="close"
        label=${t("remove.named", { name: file.name })}
        onClick=${() => void onRemove(file)}
      />
    </li>
  `;
  return html`<ul class="chips">${files.map(chip)}</ul>`;
}
