/** A case's profile, as a labelled table. */

import { direction } from "./direction.js";
import { h, newId } from "./dom.js";
import { formatNumber, gettext } from "./words.js";

/** @typedef {{label: string, value: string, amount?: string, grouped?: boolean, help?: string}} Line */

/** @param {Line[]} lines */
export function profileTable(lines) {
  const dir = direction(lines.map((line) => line.label));
  const attributes = { dir, "aria-label": gettext("Details of this case") };
  return h("table.profile", attributes, lines.map(rows));
}

/** @param {Line} line */
function rows({ label, value, amount, grouped, help }) {
  const text = amount ? value.replace(amount, written(amount, grouped)) : value;
  const id = newId();
  const name = h("span", { id, translate: "no" }, label);
  // Without letters, as in "-5" or "10-20", a value reads from the left.
  const shown = value
    ? h("bdi", { dir: direction(value) ?? "ltr", translate: "no" }, text)
    : h("span.hint", {}, gettext("Not given"));
  const note = help && h("td", { colspan: 2, dir: direction(help), headers: `${id}-row` }, help);
  const noteRow = note && h("tr.profile-help", { id: newId(), hidden: true }, note);
  const header = h(
    "th",
    { id: `${id}-row`, scope: "row", "aria-labelledby": id },
    name,
    noteRow && helpButton(label, noteRow),
  );
  return h("tbody", {}, h("tr", {}, header, h("td", {}, shown)), noteRow);
}

/** @param {string} amount with as many decimals as it is to keep */
function written(amount, grouped = false) {
  const decimals = amount.split(".")[1]?.length ?? 0;
  return formatNumber(Number(amount), { minimumFractionDigits: decimals, useGrouping: grouped });
}

/**
 * @param {string} label
 * @param {HTMLElement} note
 */
function helpButton(label, note) {
  const button = h("button", {
    type: "button",
    "aria-label": gettext("About {label}", { label }),
    "aria-expanded": "false",
    "aria-controls": note.id,
    onclick() {
      note.hidden = !note.hidden;
      button.setAttribute("aria-expanded", String(!note.hidden));
    },
  });
  button.append(h("span", { "aria-hidden": "true" }, "?"));
  return button;
}
