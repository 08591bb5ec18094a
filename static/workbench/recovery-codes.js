/** Recovery codes, which are shown once: download them or copy them. */

const list = document.querySelector("#recovery-codes");
const status = document.querySelector("#recovery-status");
const text = [...list.children].map((item) => `${item.textContent}\n`).join("");

document.querySelector("[data-download]").addEventListener("click", () => {
  const link = document.createElement("a");
  const file = new Blob([`Recovery codes for relylab at ${location.host}\n\n${text}`]);
  link.href = URL.createObjectURL(file);
  link.download = list.dataset.file;
  link.click();
});

document.querySelector("[data-copy]").addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(text);
    status.textContent = "Copied.";
  } catch {
    // A site without HTTPS has no clipboard.
    getSelection().selectAllChildren(list);
    status.textContent = "They are selected. Copy them with Ctrl+C or ⌘C.";
  }
});

// A reload would post the form again, and replace the codes that were just saved.
history.replaceState(null, "", document.querySelector("[data-onward]").href);
