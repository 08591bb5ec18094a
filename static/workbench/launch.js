/** The launch checklist: stay on it when the study opens, and copy the link. */

const opening = document.querySelector("#opening");
opening?.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    // The redirect isn't followed, so the server's message waits for this page.
    const options = { method: "POST", body: new FormData(opening), redirect: "manual" };
    const response = await fetch(opening.action, options);
    if (response.type !== "opaqueredirect") throw new Error(response.statusText);
    location.hash = "open";
    location.reload();
  } catch {
    opening.submit(); // the browser then shows what went wrong
  }
});

const copy = document.querySelector("#copy");
copy?.addEventListener("click", async () => {
  const link = document.querySelector("#link");
  const status = document.querySelector("#copied");
  try {
    await navigator.clipboard.writeText(link.textContent);
    status.textContent = "Copied.";
  } catch {
    // A site without HTTPS has no clipboard.
    getSelection().selectAllChildren(link);
    status.textContent = "The link is selected. Copy it with Ctrl+C or ⌘C.";
  }
});
if (location.hash === "#open") copy?.focus();
