/** The explanations that mark the item itself: highlights in its text, and overlays on its image. */

import { h } from "./dom.js";
import { openSides, spoken, verbatim } from "./explanations-lists.js";
import { gettext } from "./words.js";

/** @typedef {import("./explanations.js").Setting} Setting */

const DEEPEST = 3;

function mark(look, depth, content) {
  return h("mark.marked", { "data-look": look, "data-depth": depth }, content);
}

/**
 * The server has cut the text up, since it counts characters otherwise than a browser does.
 * @param {Setting} setting
 */
export function highlights({ classes, segments, weighted, alt }, { screen, question, ranked }) {
  const marked = segments.map(({ text, depths }) =>
    depths.reduce(
      (inner, depth, at) => (depth ? mark(classes[at].look, depth, inner) : inner),
      text,
    ),
  );
  const keys = classes.map(({ option, look, phrases }, rank) => {
    const unnamed = classes.length > 1 ? openSides(screen.item)[1 - rank] : gettext("Marked words");
    return h(
      "li",
      {},
      mark(look, DEEPEST, option ? ranked(option, rank) : unnamed),
      phrases.length === 0
        ? h("span.hint", {}, ` ${gettext("(no words are marked)")}`)
        : !alt && spoken(`: ${phrases.map((phrase) => `“${phrase}”`).join(", ")}.`),
    );
  });
  const node = h(
    "div",
    {},
    h("ul.legend", {}, keys),
    weighted && h("p.hint", {}, gettext("The deeper the colour, the more the words mattered.")),
    alt && spoken(alt),
  );
  function toggle(open) {
    if (!question) return;
    question.replaceChildren(...(open ? marked : [screen.item.question]));
  }
  return { node, toggle };
}

/** @param {Setting} setting */
export async function overlay({ address, alt }, { picture, ui, place, rank }) {
  const layer = picture && (await ui.image(address, alt));
  if (!layer) {
    ui.shown.then(() => ui.record({ overlay_missing: place }));
    return { node: h("p.words", verbatim(alt), alt) };
  }
  layer.className = "overlay";
  let isOpen = false;
  function update() {
    layer.hidden = !(isOpen && control.checked);
    if (!layer.parentNode) frameOf(picture).append(layer);
  }
  // Two answers' overlays would hide each other, so only the first starts on.
  const state = { type: "checkbox", role: "switch", checked: rank === 0, onchange: update };
  const control = h("input", state);
  function toggle(open) {
    isOpen = open;
    update();
  }
  return { node: h("label.switch", {}, control, gettext("Show on the picture")), toggle };
}

/** A box of exactly the picture's size, which its overlays fill. */
function frameOf(picture) {
  if (!picture.parentNode.matches(".overlaid")) {
    const frame = h("div.overlaid");
    picture.replaceWith(frame);
    frame.append(picture);
  }
  return picture.parentNode;
}
