/** A slider that shows no thumb and holds no value until it is used. */

import { scaleDirection } from "./direction.js";
import { h } from "./dom.js";
import { field } from "./fields.js";
import { formatNumber, gettext } from "./words.js";

const THUMB_PX = 28;
// These choose the middle on purpose, which moves nothing and so fires no event of its own.
const CHOOSING_KEYS = [" ", "Enter"];

/**
 * @param {object} about
 * @param {any} about.label
 * @param {[string, string]} about.ends words for the low and the high end
 * @param {(value: number) => string} [about.format]
 * @returns {import("./fields.js").Field}
 */
export function slider({ min = 0, max = 100, step = 1, ends, format = formatNumber, ...about }) {
  const unset = gettext("Not set");
  const input = h("input", { type: "range", min, max, step, "aria-valuetext": unset });
  input.value = (min + max) / 2; // where the keys start from
  const reading = h("span.reading", { "aria-hidden": "true" }, gettext("Choose a point"));
  const track = h("div.track", {}, input);
  const end = (value, words) =>
    h("span", {}, h("b", { dir: "auto" }, format(value)), words && ` ${words}`);
  const scale = h("div.ends", {}, end(min, ends[0]), end(max, ends[1]));
  const body = h(
    "div.slider",
    { dir: scaleDirection(ends.some(Boolean) ? ends : about.label) },
    reading,
    track,
    scale,
  );
  let touched = false;

  input.addEventListener("input", () => {
    touched = true;
    body.classList.add("touched");
    body.style.setProperty("--share", (input.valueAsNumber - min) / (max - min));
    reading.textContent = format(input.valueAsNumber);
    input.setAttribute("aria-valuetext", reading.textContent);
  });
  const choose = () => input.dispatchEvent(new Event("input", { bubbles: true }));
  input.addEventListener("keydown", (event) => {
    if (!CHOOSING_KEYS.includes(event.key) || (touched && event.key === "Enter")) return;
    event.preventDefault();
    choose();
  });

  // The track takes the pointer, since on iPhones a tap beside the thumb does nothing.
  function follow(event) {
    const box = input.getBoundingClientRect();
    const share = (event.clientX - box.left - THUMB_PX / 2) / (box.width - THUMB_PX);
    const backwards = getComputedStyle(input).direction === "rtl";
    input.value = min + (backwards ? 1 - share : share) * (max - min);
    choose();
  }
  let pressedAt = null;
  track.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pressedAt = event.clientX;
    track.setPointerCapture(event.pointerId);
    // A finger that lands here may only be scrolling the page.
    if (event.pointerType !== "touch") follow(event);
  });
  track.addEventListener("pointermove", (event) => {
    if (pressedAt !== null && (touched || Math.abs(event.clientX - pressedAt) > 8)) follow(event);
  });
  track.addEventListener("pointercancel", () => {
    pressedAt = null;
  });
  track.addEventListener("pointerup", (event) => {
    if (pressedAt === null) return;
    pressedAt = null;
    follow(event);
    input.focus({ preventScroll: true });
  });

  const value = () => (touched ? input.valueAsNumber : null);
  return field(about, body, { value, missing: gettext("Please choose a point on the line.") });
}
