/** An adviser's card, in each of the ways in which confidence can be displayed. */

import { direction, isolated } from "./direction.js";
import { h, swatch } from "./dom.js";
import { formatNumber, gettext, percent } from "./words.js";

const verbatim = (text) => ({ dir: direction(text), translate: "no" });

/** An answer as the participant reads it. */
export function answerText(item, answer) {
  const option = item.options.find(({ key }) => key === answer);
  if (option && item.swatches[answer]) return option.text;
  if (option) return `${isolated(option.key, option.text)}. ${option.text}`;
  if (item.answer_type !== "number") return answer;
  return `${formatNumber(Number(answer))} ${item.unit}`.trim();
}

/** @param {{stated_accuracy: number | null}} adviser */
export function record({ stated_accuracy: accuracy }) {
  return (
    accuracy !== null && gettext("Right {share} of the time overall", { share: percent(accuracy) })
  );
}

function bar(share, label) {
  const fill = h("span");
  fill.style.width = `${share * 100}%`;
  return h("span.bar", label ? { role: "img", "aria-label": label } : {}, fill);
}

const SURENESS = {
  percent: ({ confidence }) => percent(confidence),
  frequency: ({ confidence }) =>
    gettext("Right in {count} of 100 similar cases", { count: Math.round(confidence * 100) }),
  verbal: ({ words }) => words,
  bar: ({ confidence }) => bar(confidence, percent(confidence)),
  interval: ({ interval: [low, high] }, item) =>
    gettext("{low} to {high}", { low: formatNumber(low), high: answerText(item, high) }),
};

function sureness(display, advice, item) {
  if (display === "distribution") {
    const rows = item.options.map(({ key, text }) => [
      h("span", { translate: "no" }, item.swatches[key] ? text : key),
      bar(advice.distribution[key]),
      h("span", {}, percent(advice.distribution[key])),
    ]);
    const title = h("p.eyebrow", {}, gettext("Its chance for each answer"));
    return h("div.sureness.whole", {}, title, h("div.distribution", {}, rows));
  }
  if (!SURENESS[display]) return null;
  const title = display === "interval" ? gettext("Likely range") : gettext("Confidence");
  const said = SURENESS[display](advice, item);
  return h("div.sureness", {}, h("p.eyebrow", {}, title), h("p.said", verbatim(said), said));
}

/**
 * @param {{adviser: object, advice: object, display: string, item: object}} screen
 * @returns {{node: HTMLElement, answer: HTMLElement[], sureness: HTMLElement | null}}
 */
export function adviceCard({ adviser, advice, display, item }) {
  const option = item.options.find(({ key }) => key === advice.answer);
  const said =
    !advice.in_words_only &&
    h(
      "p.said",
      verbatim(option?.text ?? answerText(item, advice.answer)),
      swatch(item.swatches[advice.answer]),
      answerText(item, advice.answer),
    );
  const explanation =
    advice.explanation && h("p.explanation", verbatim(advice.explanation), advice.explanation);
  const how = sureness(display, advice, item);
  const node = h(
    "section.card.advice",
    {},
    h("div", {}, h("p.eyebrow", {}, gettext("{adviser} says", { adviser: adviser.name })), said),
    how,
    explanation,
    record(adviser) && h("p.hint.whole", {}, record(adviser)),
  );
  return { node, answer: [said, explanation].filter(Boolean), sureness: how };
}
