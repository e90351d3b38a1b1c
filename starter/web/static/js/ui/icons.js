import { html } from "./html.js";

const ICONS = {
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 12.500l4.500 4.500L19 7.500",
  up: "M6 15l6-6 6 6",
  down: "M6 9l6 6 6-6",
  left: "M15 6l-6 6 6 6",
  right: "M9 6l6 6-6 6",
  go: "M5 12h14M13 6l6 6-6 6",
  clip: "M19 11.500l-7 7a4.600 4.600 0 01-6.500-6.500l7.500-7.500a3.100 3.100 0 014.400 4.400l-7.400 7.400a1.500 1.500 0 01-2.200-2.200l6.700-6.700",
  file: "M7 3h7l5 5v13H7zM14 3v5h5",
  globe: "M12 3a9 9 0 100 18 9 9 0 000-18zM3 12h18M12 3c-4 4-4 14 0 18M12 3c4 4 4 14 0 18",
  table: "M4 5h16v14H4zM4 10h16M10 10v9",
  search: "M11 4a7 7 0 100 14 7 7 0 000-14zM16 16l5 5",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  again: "M19 12a7 7 0 11-2.200-5.100L19 9M19 4v5h-5",
  pen: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  rewrite: "M4 6h14M4 11h8M4 16h5M17 11l1.200 3.300 3.300 1.200-3.300 1.200L17 20l-1.200-3.300-3.300-1.200 3.300-1.200z",
  bin: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
  list: "M4 6h16M4 12h16M4 18h10",
  more: "M5 12h.5M11.750 12h.5M18.500 12h.5",
  out: "M14 5h5v5M19 5l-8 8M11 6H5v13h13v-6",
  alert: "M12 4l9 16H3zM12 10v4M12 17v.2",
  talk: "M4 5h16v11H10l-4 4v-4H4z",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  link: "M10 14l4-4M8.500 11.500l-2 2a3 3 0 004 4l2-2M15.500 12.500l2-2a3 3 0 00-4-4l-2 2",
  sum: "M18 5H6l7 7-7 7h12",
  note: "M6 4h12v16l-6-4-6 4z",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 010 10h-3",
  books: "M5 4h4v16H5zM9 4h4v16H9zM14 6l3.500-1 3.500 14-3.500 1z",
};

export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${ICONS[name]} /></svg>`;
