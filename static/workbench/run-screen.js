/** Around a run's screen: shrink the frame to fit, and step through the screens by arrow key. */

const device = document.querySelector(".device");
const frame = device.querySelector("iframe");

new ResizeObserver(() => {
  frame.style.scale = device.clientWidth / frame.offsetWidth;
}).observe(device);

addEventListener("keydown", (event) => {
  const rel = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (!rel || modified || event.target.matches("input, textarea, select")) return;
  document.querySelector(`a[rel=${rel}]`)?.click();
});
