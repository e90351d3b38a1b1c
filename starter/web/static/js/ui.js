// All that a screen is built from, behind one import.

export * from "./api.js";
export * from "./places.js";
export * from "./ui/controls.js";
export * from "./ui/dialogs.js";
export * from "./ui/drafts.js";
export * from "./ui/files.js";
export * from "./ui/forms.js";
export * from "./ui/html.js";
export * from "./ui/icons.js";
export * from "./ui/layout.js";
export * from "./ui/loading.js";
export * from "./ui/menus.js";
export * from "./ui/notices.js";
export * from "./ui/projects.js";
export * from "./words.js";
