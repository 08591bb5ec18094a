/** Build elements. A string child is always text, so no item or answer can become markup. */

import { direction } from "./direction.js";

let lastId = 0;

export function newId() {
  return `ui-${++lastId}`;
}

/**
 * @param {string} tag such as "p.hint", with classes after dots
 * @param {Record<string, any>} [attributes] `on...` adds a listener; false and null are left out
 * @param {...any} children nested arrays are flattened, and empty ones left out
 * @returns {HTMLElement}
 */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value === true) element.setAttribute(key, "");
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** @param {string} text */
export function heading(text) {
  return h("h1", { dir: direction(text) }, text);
}

/** @param {string} [colour] */
export function swatch(colour) {
  if (!colour) return null;
  const element = h("span.swatch");
  element.style.background = colour;
  return element;
}

/** @param {string} html a researcher's Markdown, which the server has rendered and cleaned */
export function prose(html) {
  if (!html) return null;
  const element = h("div.prose");
  element.innerHTML = html;
  for (const block of element.querySelectorAll(":scope > :not(pre)")) {
    block.dir = direction(block.textContent) ?? "";
  }
  return element;
}
