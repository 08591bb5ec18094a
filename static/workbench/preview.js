/** The Preview tab: start the run in its frame, and change the frame's width while it plays. */

const KEPT_AS = "relylab-preview-width";

const device = document.querySelector(".device");
const buttons = document.querySelectorAll("#start [aria-pressed]");

/** @param {string} width "desktop" or "phone" */
function setWidth(width) {
  device.classList.toggle("phone", width === "phone");
  for (const button of buttons) button.setAttribute("aria-pressed", button.value === width);
}

for (const button of buttons) {
  button.addEventListener("click", () => {
    setWidth(button.value);
    sessionStorage.setItem(KEPT_AS, button.value); // for the next step that is chosen
  });
}
setWidth(sessionStorage.getItem(KEPT_AS) ?? (innerWidth < 640 ? "phone" : "desktop"));

document.querySelector("#start").submit();
