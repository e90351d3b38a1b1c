// What the parts of the Report screen know of it, and can ask of it.

import { createContext, useContext } from "../ui.js";

export const ReportContext = createContext(null);

/**
 * Gives `runId`, `run`, `reading`, `report`, `version`, `latest`, `isLatest` and `chosen` (a
 * claim's id, or null), and these actions:
 *
 * - `choose(id)` shows a sentence and its evidence.
 * - `openPane(name)` shows one of the side panel's tabs.
 * - `showVersion(number, claimId)` loads a version in place. Without a number, the latest.
 * - `openDialog((onClose) => dialog)` shows a dialog, which outlives the menu that opened it.
 */
export const useReport = () => useContext(ReportContext);
