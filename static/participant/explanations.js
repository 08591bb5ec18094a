/** Draw an adviser's named explanations, and log what is done with them. */

import { h } from "./dom.js";
import { bars, examples, prose, sources } from "./explanations-lists.js";
import { highlights, overlay } from "./explanations-marks.js";
import { gettext } from "./words.js";

/**
 * @typedef {object} Setting what a part is drawn in
 * @property {object} screen
 * @property {HTMLElement | null} question
 * @property {HTMLElement | null} picture
 * @property {import("./kit.js").Kit} ui
 * @property {number} place of its explanation, by which the server knows that
 * @property {number} rank of the answer that it is about, from 0
 * @property {(key: string) => string} named an option, briefly
 * @property {(key: string, rank: number) => string} ranked that, and its place among the answers
 *
 * @typedef {{node: HTMLElement, toggle?: (open: boolean) => void}} Drawn
 *   `toggle` makes and undoes its changes to the item
 */

const LONGEST_NAME = 32;

const KINDS = {
  text: [prose, () => gettext("Explanation")],
  bars: [bars, () => gettext("What mattered")],
  highlights: [highlights, () => gettext("Words that mattered")],
  overlay: [overlay, () => gettext("Areas that mattered")],
  examples: [examples, () => gettext("Similar cases")],
  sources: [sources, () => gettext("Sources")],
};

/**
 * @param {{explanations: object[], item: object, adviser: object}} screen
 * @param {{question: HTMLElement | null, picture: HTMLElement | null}} nodes the item's own,
 *   which highlights and overlays change
 * @param {import("./kit.js").Kit} ui
 * @returns {Promise<{node: HTMLElement, reveal: () => void, conceal: () => void}>} `node` goes in
 *   the adviser's card. `reveal` is called when the advice appears, and only then may the item's
 *   nodes change. `conceal` undoes that.
 */
export async function explain(screen, nodes, ui) {
  function named(key) {
    const { text } = screen.item.options.find((option) => option.key === key);
    return text.length > LONGEST_NAME ? key : text;
  }
  function ranked(key, rank) {
    const option = { option: named(key) };
    if (rank === 0) return gettext("For “{option}”, its answer", option);
    return rank === 1
      ? gettext("For “{option}”, its second choice", option)
      : gettext("For “{option}”", option);
  }
  const setting = { screen, ...nodes, ui, named, ranked };
  const drawn = await Promise.all(
    screen.explanations.map((each, place) => explanation(each, { ...setting, place })),
  );
  function reveal() {
    for (const each of drawn) each.reveal();
  }
  function conceal() {
    for (const each of drawn) each.toggle(false);
  }
  const sections = drawn.map((each) => each.node);
  return { node: h("div.explained", {}, sections), reveal, conceal };
}

async function explanation({ kind, title, button, open, parts }, setting) {
  const [draw, usualTitle] = KINDS[kind];
  const drawn = await Promise.all(parts.map((part, rank) => draw(part, { ...setting, rank })));
  const body = drawn.map(({ node }, rank) => {
    const { option } = parts[rank];
    return h("div.part", {}, option && h("p.about", {}, setting.ranked(option, rank)), node);
  });
  function toggle(isOpen) {
    for (const each of drawn) each.toggle?.(isOpen);
  }

  const label = title ?? usualTitle();
  if (!button) {
    const heading = (title || kind !== "text") && h("h2.eyebrow", {}, label);
    return { node: h("div", {}, heading, body), reveal: () => toggle(true), toggle };
  }
  let logged = open;
  function ontoggle() {
    toggle(node.open);
    if (node.open && !logged) setting.ui.record({ open_explanation: setting.place });
    logged ||= node.open;
  }
  const node = h("details.offer", { open }, h("summary", {}, label), body);
  function reveal() {
    toggle(node.open);
    node.addEventListener("toggle", ontoggle);
  }
  return { node, reveal, toggle };
}
