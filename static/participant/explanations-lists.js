/** The explanations that stay in the adviser's card: text, bars, examples and sources. */

import { direction } from "./direction.js";
import { h } from "./dom.js";
import { formatNumber, gettext } from "./words.js";

/** @typedef {import("./explanations.js").Setting} Setting */

const MIDDLE_BUTTON = 1;

/** @param {string} text a researcher's own, which keeps its direction and its language */
export const verbatim = (text) => ({ dir: direction(text), translate: "no" });

/** @param {string} text for screen readers only */
export const spoken = (text) => h("span.spoken", {}, text);

/** What a negative and a positive weight speak for, where the item has no options. */
export function openSides({ answer_type: type }) {
  return type === "number"
    ? [gettext("Lower"), gettext("Higher")]
    : [gettext("Against its answer"), gettext("Towards its answer")];
}

export function prose({ text }) {
  return { node: h("p.words", verbatim(text), text) };
}

/** @param {Setting} setting */
export function bars(part, { screen, named }) {
  const towards = (key) => gettext("Towards “{option}”", { option: named(key) });
  const against = (key) => gettext("Against “{option}”", { option: named(key) });
  const sides = part.towards
    ? [part.otherwise ? towards(part.otherwise) : against(part.towards), towards(part.towards)]
    : openSides(screen.item);
  const written = signedLike(part.bars.map(({ value }) => value ?? 0));

  const rows = part.bars.map(({ label, share, value }) => {
    const fill = h(share < 0 ? "span.minus" : "span.plus");
    fill.style.width = `${Math.abs(share) * 50}%`;
    return [
      h("span.feature", { translate: "no" }, h("bdi", {}, label)),
      h("span.weight", {}, share !== 0 && fill),
      h("span.value", {}, value !== undefined && written(value)),
    ];
  });
  const said = part.bars.map(({ label, share, value }) => {
    const size = value === undefined ? relative(share) : written(value);
    return `${label}: ${[size, share && sides[Number(share > 0)]].filter(Boolean).join(", ")}`;
  });
  const head = h(
    "span.sides",
    {},
    h("span.minus", { dir: "auto" }, sides[0]),
    h("span.plus", { dir: "auto" }, sides[1]),
  );
  // Like a number line, it runs from the left in any language.
  const about = { role: "img", "aria-label": part.alt || said.join("; "), dir: "ltr" };
  return { node: h("div.weights", about, head, rows) };
}

function relative(share) {
  const size = formatNumber(Math.abs(share), { style: "percent" });
  return gettext("{size} of the longest bar", { size });
}

/** All with the same decimals: enough for two digits of the largest, or three if they need it. */
function signedLike(values) {
  const largest = Math.max(...values.map(Math.abs)) || 1;
  const most = Math.min(12, Math.max(0, (largest < 1 ? 1 : 2) - Math.floor(Math.log10(largest))));
  const digits = values.every(Number.isInteger) ? 0 : most;
  const format = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return (value) => formatNumber(value, { ...format, signDisplay: "exceptZero" }).replace("-", "−");
}

export function examples(part) {
  const cases = part.examples.map(({ text, outcome }) =>
    h(
      "li",
      { dir: direction(text) },
      h("span", { translate: "no" }, text),
      outcome &&
        h(
          "span.outcome",
          {},
          h("small", {}, gettext("Outcome")),
          " ",
          h("b", verbatim(outcome), outcome),
        ),
    ),
  );
  const list = h("ul.cases", { "aria-hidden": part.alt ? "true" : null }, cases);
  return { node: h("div", {}, part.alt && spoken(part.alt), list) };
}

/** @param {Setting} setting */
export function sources(part, { ui }) {
  const cited = part.sources.map(({ title, url }) => {
    const name = h("bdi", { translate: "no" }, title);
    if (!url) return h("li", {}, name);
    const onclick = () => ui.record({ follow_link: url });
    const onauxclick = (event) => event.button === MIDDLE_BUTTON && onclick();
    const link = { href: url, target: "_blank", rel: "noopener noreferrer", onclick, onauxclick };
    return h(
      "li",
      {},
      h("a", link, name, spoken(` ${gettext("(opens in a new tab)")}`)),
      title !== url && [" ", h("bdi.hint", { translate: "no" }, siteOf(url))],
    );
  });
  return { node: h("div", {}, part.alt && spoken(part.alt), h("ol.cited", {}, cited)) };
}

function siteOf(url) {
  return h("a", { href: url }).hostname.replace(/^www\./, "");
}
