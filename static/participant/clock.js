/** Countdowns. They only inform: the server keeps the time. */

import { h } from "./dom.js";

/** @param {number} milliseconds left now */
export function countdown(milliseconds) {
  const end = performance.now() + milliseconds;
  const element = h("span.countdown", { role: "timer", translate: "no" });
  function tick(first) {
    const left = Math.max(0, end - performance.now());
    const seconds = Math.ceil(left / 1000);
    element.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    if (left > 0 && (first || element.isConnected)) setTimeout(tick, first ? 1000 : left % 1000);
  }
  tick(true);
  return element;
}
