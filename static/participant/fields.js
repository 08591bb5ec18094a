/** Inputs. None has a default, so that nothing untouched is ever taken for an answer. */

import { direction, scaleDirection } from "./direction.js";
import { h, newId, swatch } from "./dom.js";
import { formatNumber, gettext } from "./words.js";

/**
 * @typedef {object} Field
 * @property {HTMLElement} node
 * @property {() => any} value null while there is no answer
 * @property {() => boolean} check shows what is wrong, if anything, and says whether all is well
 */

/**
 * Wrap controls with their label and a place for an error.
 * @param {{label: any, required?: boolean, kind?: string}} about
 * @param {HTMLElement} body
 * @param {{value: () => any, missing: string, fault?: () => string | null}} rules
 * @returns {Field}
 */
export function field({ label, required = true, kind = "plain" }, body, { value, missing, fault }) {
  const error = h("p.error", { id: newId() });
  const inputs = [...body.querySelectorAll("input, textarea")];
  const caption = [label, !required && h("span.optional", {}, ` ${gettext("(optional)")}`)];
  const dir = direction(label);
  const isGroup = ["radio", "checkbox"].includes(inputs[0].type);
  inputs[0].id = newId();
  const node = isGroup
    ? h(`fieldset.field.${kind}`, {}, h("legend", { dir }, caption), body, error)
    : h(
        `div.field.${kind}`,
        {},
        h("label.caption", { for: inputs[0].id, dir }, caption),
        body,
        error,
      );

  function show(message) {
    error.textContent = message ?? "";
    for (const input of inputs) input.setAttribute("aria-invalid", Boolean(message));
    return !message;
  }
  for (const input of inputs) input.setAttribute("aria-describedby", error.id);
  node.addEventListener("input", () => show(null));
  const check = () => show(fault?.() ?? (required && value() === null ? missing : null));
  return { node, value, check };
}

/**
 * One or several of a list. The answer is an option's key, never its visible text.
 * @param {object} about
 * @param {{key: any, text: string}[]} about.options each may also have a `badge`, a `colour`,
 *   `tags`, a `mark`, and `verbatim` to keep translators off it
 * @param {boolean} [about.multiple]
 * @param {boolean} [about.locked]
 * @param {any} [about.chosen] an answer given earlier
 * @param {string} [about.dir] the way that the list runs, if not that of its words
 * @returns {Field}
 */
export function choices({ options, multiple = false, locked = false, chosen, dir, ...about }) {
  const name = newId();
  const type = multiple ? "checkbox" : "radio";
  const inputs = options.map(({ key }) =>
    h("input", { type, name, value: key, checked: key === chosen, disabled: locked }),
  );
  const rows = options.map(({ text, badge, colour, verbatim, tags = [], mark }, place) =>
    h(
      "label.option",
      { "data-mark": mark },
      inputs[place],
      badge && h("span.badge", { translate: "no" }, badge),
      swatch(colour),
      h("span.text", { dir: direction(text) ?? "auto", translate: verbatim && "no" }, text),
      tags.length > 0 && h("span.tags", {}, tags),
    ),
  );
  function value() {
    const keys = options.filter((_, place) => inputs[place].checked).map(({ key }) => key);
    if (multiple) return keys.length || about.required === false ? keys : null;
    return keys[0] ?? null;
  }
  const missing = multiple ? gettext("Please choose at least one.") : gettext("Please choose one.");
  const way = dir ?? direction(options.map(({ text }) => text));
  return field(about, h("div.options", { dir: way }, rows), { value, missing });
}

/**
 * Labelled points side by side. The answer counts from 1.
 * @param {{labels: string[], label: any, required?: boolean}} about
 */
export function points({ labels, ...about }) {
  const options = labels.map((text, place) => ({ key: place + 1, text }));
  const kind = labels.length > 7 ? "plain" : "points";
  return choices({ ...about, options, kind, dir: scaleDirection(labels) });
}

/** @param {{label: any, lines: number, limit: number, required?: boolean}} about */
export function text({ lines, limit, ...about }) {
  const box = lines === 1 ? h("input", { type: "text" }) : h("textarea", { rows: lines });
  box.dir = "auto";
  // Half of an emoji, as a careless paste can leave, is not text that any database can hold.
  const value = () => (box.value.trim() ? box.value.replace(/\p{Cs}/gu, "\ufffd") : null);
  function fault() {
    const length = [...box.value].length;
    if (length <= limit) return null;
    return gettext("This has {length} characters, and the limit is {limit}. Please shorten it.", {
      length: formatNumber(length),
      limit: formatNumber(limit),
    });
  }
  const missing = gettext("Please write an answer.");
  return field(about, h("div", {}, box), { value, missing, fault });
}

/** Chinese, Arabic and Persian keyboards have digits and points of their own. */
function plainDigits(text) {
  const digit = (eastern) => eastern.charCodeAt(0) % 16;
  const plain = text.normalize("NFKC").replace(/[\u0660-\u0669\u06f0-\u06f9]/g, digit);
  return plain
    .trim()
    .replace("−", "-")
    .replace(/[\u066b\u3002]/, ".");
}

/** @param {{label: any, min?: number, max?: number, whole?: boolean, required?: boolean}} about */
export function number({ min, max, whole, unit, ...about }) {
  // type=number changes under the scroll wheel, and phones' number pads have no minus.
  const inputmode = min == null || min < 0 ? "text" : whole ? "numeric" : "decimal";
  const box = h("input.number", { type: "text", inputmode, autocomplete: "off", dir: "ltr" });
  const typed = () => plainDigits(box.value);
  const value = () => (typed() ? Number(typed().replace(",", ".")) : null);
  function fault() {
    if (!typed()) return null;
    // 1,000 is a thousand to some and one to others.
    const decimalComma = formatNumber(0.5).includes(",");
    const thousands = decimalComma ? /^-?[1-9]\d{0,2}(\.\d{3})+$/ : /^-?[1-9]\d{0,2}(,\d{3})+$/;
    if (whole && /[.,]/.test(typed())) {
      return gettext("Please give a whole number, with no commas or dots.");
    }
    if (thousands.test(typed())) {
      return decimalComma
        ? gettext("Please leave out dots between thousands, and use a comma for decimals.")
        : gettext("Please leave out commas between thousands, and use a dot for decimals.");
    }
    if (!/^-?(\d{1,15}([.,]\d*)?|[.,]\d+)$/.test(typed())) return gettext("Please give a number.");
    if (min != null && value() < min) return gettext("The lowest allowed is {min}.", { min });
    if (max != null && value() > max) return gettext("The highest allowed is {max}.", { max });
    return null;
  }
  const missing = gettext("Please give a number.");
  return field(about, h("div.with-unit", {}, box, unit), { value, missing, fault });
}
