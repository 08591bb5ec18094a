/** Recruiters' links and codes: copy them, and print single-use links. */

for (const box of document.querySelectorAll(".copyable")) {
  const text = box.querySelector(".link");
  const status = box.querySelector("[role=status]");
  box.querySelector("[data-copy]").addEventListener("click", async () => {
    for (const other of document.querySelectorAll(".copyable [role=status]"))
      other.textContent = "";
    try {
      await navigator.clipboard.writeText(text.textContent);
      status.textContent = "Copied.";
    } catch {
      // A site without HTTPS has no clipboard.
      getSelection().selectAllChildren(text);
      status.textContent = "It is selected. Copy it with Ctrl+C or ⌘C.";
    }
  });
}

document.querySelector("[data-print]")?.addEventListener("click", () => print());
