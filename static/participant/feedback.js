/** A trial's answers so far, and how it went. */

import { answerText } from "./advice.js";
import { h } from "./dom.js";
import { choices } from "./fields.js";
import { formatNumber, gettext } from "./words.js";

/** The answer that feedback is about. Someone who only watches has no final one. */
function counted({ final, initial, flow }) {
  return flow === "watch" ? initial : final;
}

/** An item's options, tagged with whose answer each is. */
export function trialOptions(screen) {
  const { item, initial, advice, truth } = screen;
  const final = counted(screen);
  const isTagged = !screen.pace && !advice?.in_words_only;
  const finalTag = screen.delegated ? screen.adviser.name : gettext("Your answer");
  return item.options.map(({ key, text }) => ({
    key,
    text,
    badge: !item.swatches[key] && key,
    colour: item.swatches[key],
    verbatim: true,
    mark: truth !== undefined && (key === truth ? "right" : key === final?.answer && "wrong"),
    tags: [
      !final && key === initial?.answer && h("span.tag", {}, gettext("Your first answer")),
      key === final?.answer && h("span.tag", {}, finalTag),
      isTagged && key === advice?.answer && h("span.tag.from-adviser", {}, screen.adviser.name),
      key === truth && h("span.tag.truth", {}, gettext("Right answer")),
    ].filter(Boolean),
  }));
}

/** The options, to read but not to choose from. */
export function lockedOptions(screen) {
  const { item, truth } = screen;
  const final = counted(screen);
  const isColours = Object.keys(item.swatches).length > 0;
  if (item.answer_type !== "choice" || (isColours && !final && !truth)) return null;
  const label = gettext("The options");
  return choices({ label, options: trialOptions(screen), chosen: final?.answer, locked: true })
    .node;
}

/** Each estimate beside the truth. */
function distances(screen) {
  const { item, initial, final, adviser, advice, delegated } = screen;
  const number = (value) => h("td", {}, value !== null && formatNumber(Number(value)));
  const line = (whose, answer, off) =>
    h("tr", {}, h("th", { scope: "row" }, whose), number(answer), number(off));
  const heading = (text) => h("th", { scope: "col" }, text);
  const own = delegated ? (screen.own_distance ?? null) : screen.distance;
  const advisers = delegated ? screen.distance : (screen.advice_distance ?? null);
  const unit = h("td.hint", { translate: "no" }, item.unit);
  return h(
    "table.distances",
    {},
    h("tr", {}, unit, heading(gettext("Answer")), heading(gettext("Off by"))),
    own !== null &&
      line(gettext("Your answer"), (delegated ? initial : counted(screen)).answer, own),
    advisers !== null && line(adviser.name, (delegated ? final : advice).answer, advisers),
    line(gettext("Right answer"), screen.truth, null),
  );
}

const inPoints = (number) => formatNumber(number, { maximumFractionDigits: 2 });

function takings({ points, cost }) {
  return [
    points > 0 && gettext("Points earned: {points}.", { points: inPoints(points) }),
    points < 0 && gettext("Points lost: {points}.", { points: inPoints(-points) }),
    cost > 0 && gettext("The advice cost {cost}.", { cost: inPoints(cost) }),
  ].filter(Boolean);
}

/** @returns {HTMLElement[]} how the trial went */
export function feedback(screen) {
  const { item, truth, judgement } = screen;
  if ("distance" in screen) {
    const taken = takings(screen).map((line) => h("p", {}, line));
    const card = h("div.card.verdict", { "data-focus": true }, distances(screen), taken);
    return [card];
  }
  const final = counted(screen);
  const verdictGiven = typeof judgement === "boolean";
  const good = final ? screen.right : verdictGiven ? judgement === screen.advice_right : null;
  const praise =
    item.answer_type === "number"
      ? [gettext("Not close enough."), gettext("Close enough.")]
      : [gettext("Not right."), gettext("Right.")];
  const judged = [gettext("You judged wrongly."), gettext("You judged rightly.")];
  const answer = (key) => ({ answer: answerText(item, key) });
  const isLettered = item.answer_type === "choice" && !item.swatches[truth];
  const lines = [
    final &&
      item.answer_type !== "choice" &&
      gettext("Answer given: {answer}.", answer(final.answer)),
    truth && gettext("The answer is {answer}.", isLettered ? { answer: truth } : answer(truth)),
    screen.advice_right === true && gettext("The advice was right."),
    screen.advice_right === false && gettext("The advice was wrong."),
    ...takings(screen),
  ];
  const verdict = h(
    `p.card.verdict${good === null ? "" : good ? ".right" : ".wrong"}`,
    { "data-focus": true },
    good !== null && h("b", {}, (final ? praise : judged)[Number(good)], " "),
    lines.filter(Boolean).join(" "),
  );
  return [lockedOptions(screen), verdict];
}
