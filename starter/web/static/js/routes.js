import { GridScreen } from "./grids/screen.js";
import { NewGrid } from "./grids/start.js";
import { Comparison } from "./reader/comparison.js";
import { Reader } from "./reader/reader.js";
import { Progress } from "./run/progress.js";
import { Audit } from "./screens/audit.js";
import { Health } from "./screens/health.js";
import { Library } from "./library/library.js";
import { Memory } from "./screens/memory.js";
import { Runs } from "./screens/runs.js";
import { Start } from "./screens/start.js";

// The address, the screen, and the entry of the menu that it belongs to.
export const ROUTES = [
  [/^\/$/, Start, ""],
  [/^\/runs$/, Runs, "runs"],
  [/^\/runs\/([^/]+)$/, Progress, "runs"],

  [/^\/runs\/([^/]+)\/report$/, Reader, "runs"],
  [/^\/runs\/([^/]+)\/changes$/, Comparison, "runs"],

  [/^\/grids\/new$/, NewGrid, ""],
  [/^\/grids\/([^/]+)$/, GridScreen, "runs"],

  [/^\/library$/, Library, "library"],
  [/^\/memory$/, Memory, "memory"],
  [/^\/audit$/, Audit, "audit"],
  [/^\/health$/, Health, "health"],
];
