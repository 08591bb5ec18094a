/** Conveniences on the pages about pay. The server checks everything again. */

const POLL_MS = 2000;

/** The button names a total, so it waits until that total is the ticked people's again. */
document.querySelector("#review")?.addEventListener("change", ({ currentTarget: form }) => {
  const boxes = [...form.querySelectorAll("[name=run]")];
  const outdated = boxes.some((box) => box.checked !== box.defaultChecked);
  form.querySelector("#confirm")?.toggleAttribute("disabled", outdated);
  form.querySelector("#outdated").textContent = outdated ? "The list has changed." : "";
});

document.querySelector("#tick-all")?.addEventListener("click", () => {
  for (const box of document.querySelectorAll("[name=transfer]")) box.checked = true;
});

/** Shows the result once the work has ended, unless that would lose something typed. */
async function watch() {
  const reply = await fetch(location.href).catch(() => null);
  const page = reply?.ok && new DOMParser().parseFromString(await reply.text(), "text/html");
  const fields = [...document.querySelectorAll(".pay [type=text]")];
  if (!page || page.querySelector("#working")) setTimeout(watch, POLL_MS);
  else if (fields.every((field) => field.value === field.defaultValue)) location.replace("");
  else document.querySelector("#working").textContent = "Done. Reload the page to see the result.";
}

if (document.querySelector("#working") && !document.querySelector(".errors")) {
  setTimeout(watch, POLL_MS);
}
