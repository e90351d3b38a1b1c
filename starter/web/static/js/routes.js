import { old } from "./old.js";
import { Comparison } from "./reader/comparison.js";
import { Reader } from "./reader/reader.js";
import { progress } from "./run/progress.js";
import { Audit } from "./screens/audit.js";
import { Health } from "./screens/health.js";
import { Library } from "./library/library.js";
import { Memory } from "./screens/memory.js";
import { runs } from "./screens/runs.js";
import { start } from "./screens/start.js";

// The address, the screen, and the entry of the menu that it belongs to.
export const ROUTES = [
  [/^\/$/, old(start), ""],
  [/^\/runs$/, old(runs), "runs"],
  [/^\/runs\/([^/]+)$/, old(progress), "runs"],

  [/^\/runs\/([^/]+)\/report$/, Reader, "runs"],
  [/^\/runs\/([^/]+)\/changes$/, Comparison, "runs"],

  [/^\/library$/, Library, "library"],
  [/^\/memory$/, Memory, "memory"],
  [/^\/audit$/, Audit, "audit"],
  [/^\/health$/, Health, "health"],
];
