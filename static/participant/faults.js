/** Tell the researcher what goes wrong in this page. A report is sent once, and may be lost. */

const MOST_REPORTS = 20;
const LONGEST_TEXT = 700;

const reported = new Set();

/**
 * @param {unknown} problem whatever was thrown
 * @param {string} [place] a script's address, and perhaps its line
 */
function report(problem, place) {
  try {
    const where = place || /[\w-]+:\/\/[^\s)]+/.exec(problem?.stack ?? "")?.[0] || "";
    // Browser extensions fail in every page, and say nothing about the study.
    if (where.includes("://") && !where.startsWith(location.origin)) return;
    const body = JSON.stringify({ message: shorten(String(problem)), place: shorten(where) });
    if (reported.has(body) || reported.size >= MOST_REPORTS) return;
    reported.add(body);
    const headers = { "Content-Type": "application/json" };
    fetch("errors", { method: "POST", headers, body, keepalive: true }).catch(() => {});
  } catch {
    // Reporting must never be one more thing that goes wrong.
  }
}

/** By characters, since half of a surrogate pair isn't valid text. */
function shorten(text) {
  return Array.from(text).slice(0, LONGEST_TEXT).join("");
}

/** @param {Event | ErrorEvent} event */
function onError(event) {
  if (event.target instanceof HTMLScriptElement) {
    report("A script, or one that it imports, could not be loaded.", event.target.src);
  } else if (event instanceof ErrorEvent) {
    const place = event.filename ? `${event.filename}:${event.lineno}:${event.colno}` : "";
    report(event.error ?? event.message, place);
  }
}

addEventListener("error", onError, true); // a failed load doesn't bubble
addEventListener("unhandledrejection", (event) => report(event.reason));
