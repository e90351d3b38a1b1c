// Pages are built from elements and text nodes, never from markup, so that text stays text.

import htm from "../../vendor/htm.js";
import { h } from "../../vendor/preact.js";

export { Component, createContext, Fragment, h, render } from "../../vendor/preact.js";
export * from "../../vendor/preact-hooks.js";

export const html = htm.bind(function (...element) {
  this[0] = 3; // Turns off htm's cache, which would keep a component in the previous language.
  return h(...element);
});

export const classes = (...names) => names.filter(Boolean).join(" ") || undefined;
