/** Survey questions, on a page of their own or inside a block. */

import { keepEntries } from "./drafts.js";

/** How each kind of question is asked. Each gives a field, or something that acts as one. */
const KINDS = {
  single: ({ options }, about, ui) => ui.choices({ ...about, options }),
  multiple: ({ options }, { label, required }, ui) => {
    const hint = ui.h("span.hint", {}, ` ${ui.gettext("Choose all that apply.")}`);
    return ui.choices({ label: [label, hint], required, options, multiple: true });
  },
  number: ({ min, max, whole }, about, ui) => ui.number({ ...about, min, max, whole }),
  text: ({ lines, max_length }, about, ui) => ui.text({ ...about, lines, limit: max_length }),
  slider: ({ min, max, step, min_label, max_label }, about, ui) =>
    ui.slider({ ...about, min, max, step, ends: [min_label, max_label] }),
  self_or_ai: ({ options }, about, ui) => ui.choices({ ...about, options }),
  likert,
};

/** From this many statements, a phone shows each one's points in a row and not in a list. */
const MANY = 5;

function likert({ statements, scale }, { label, required }, ui) {
  const rows = statements.map(({ text }) => ui.points({ label: text, labels: scale, required }));
  const legend = ui.h("legend", { dir: ui.direction(label) }, label);
  const isLong = statements.length >= MANY;
  if (isLong) for (const row of rows) addCaptions(row, scale, ui);
  return {
    node: ui.h(
      isLong ? "fieldset.field.statements.long" : "fieldset.field.statements",
      {},
      legend,
      isLong && scaleKey(scale, rows[0], ui),
      rows.map((row) => row.node),
    ),
    check: () => rows.filter((row) => !row.check()).length === 0,
    value: () =>
      Object.fromEntries(
        statements.map(({ key }, place) => [key, rows[place].value()]).filter(([, point]) => point),
      ),
  };
}

/** These repeat the points' own labels, which screen readers still get. */
const repeating = (row) => ({
  "aria-hidden": "true",
  dir: row.node.querySelector(".options").dir || null,
});

function scaleKey(scale, row, ui) {
  const points = scale.map((text) => ui.h("li", {}, ui.h("bdi", {}, text)));
  return ui.h("ol.scale-key", repeating(row), points);
}

/** Under a row of points: its two ends, or the label of the chosen point. */
function addCaptions(row, scale, ui) {
  const ends = [scale[0], scale.at(-1)].map((text) => ui.h("bdi", {}, text));
  const captions = ui.h("div.captions", repeating(row), ends, ui.h("bdi.chosen"));
  row.node.querySelector(".options").after(captions);
  row.node.addEventListener("input", () => {
    captions.lastChild.textContent = scale[row.value() - 1];
  });
}

/**
 * @param {object[]} questions
 * @param {import("./kit.js").Kit} ui
 * @returns {HTMLElement} a form that sends their answers
 */
export function questionForm(questions, ui) {
  const fields = questions.map((question) =>
    KINDS[question.type](question, { label: question.text, required: question.required }, ui),
  );
  const answers = () =>
    Object.fromEntries(questions.map(({ name }, place) => [name, fields[place].value()]));
  const form = ui.form(fields, () => ({ answers: answers() }));
  keepEntries(form, JSON.stringify(questions));
  return form;
}
