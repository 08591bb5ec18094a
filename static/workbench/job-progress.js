/** Keep a job's page current, and reload it to show how the job ended. */

const PAUSE_MS = 1000;
const PATIENCE_MS = 15_000;

/** Set only what has changed, since a screen reader speaks the status whenever it is set. */
function show(id, text) {
  const element = document.getElementById(id);
  if (element.textContent !== text) element.textContent = text;
}

async function update() {
  try {
    const response = await fetch("?json", { signal: AbortSignal.timeout(PATIENCE_MS) });
    // Signed out, or the job is gone: the page itself says which.
    if (response.redirected || [403, 404].includes(response.status)) return location.reload();
    const state = await response.json();
    if (state.finished) return location.reload();
    show("job-status", state.status);
    show("job-detail", state.detail);
    document.getElementById("job-bar").value = state.percent;
  } catch {
    show("job-status", "The server doesn't answer.");
    show("job-detail", "This page keeps trying.");
  }
  setTimeout(update, PAUSE_MS);
}

setTimeout(update, PAUSE_MS);
