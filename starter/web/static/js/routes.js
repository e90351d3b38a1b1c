import { old } from "./old.js";
import { Comparison } from "./reader/comparison.js";
import { Reader } from "./reader/reader.js";
import { progress } from "./run/progress.js";
import { audit } from "./screens/audit.js";
import { health } from "./screens/health.js";
import { library } from "./screens/library.js";
import { memory } from "./screens/memory.js";
import { runs } from "./screens/runs.js";
import { start } from "./screens/start.js";

// The address, the screen, and the entry of the menu that it belongs to.
export const ROUTES = [
  [/^\/$/, old(start), ""],
  [/^\/runs$/, old(runs), "runs"],
  [/^\/runs\/([^/]+)$/, old(progress), "runs"],

  [/^\/runs\/([^/]+)\/report$/, Reader, "runs"],
  [/^\/runs\/([^/]+)\/changes$/, Comparison, "runs"],

  [/^\/library$/, old(library), "library"],
  [/^\/memory$/, old(memory), "memory"],
  [/^\/audit$/, old(audit), "audit"],
  [/^\/health$/, old(health), "health"],
];
