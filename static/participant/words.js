/** Fixed strings, in the study's language where there is a translation. */

/** @type {Record<string, string>} */
let catalog = {};

/** @param {Record<string, string>} strings */
export function useCatalog(strings) {
  catalog = strings;
}

/**
 * @param {string} text English, with `{name}` where a value goes
 * @param {Record<string, string | number>} [values]
 */
export function gettext(text, values = {}) {
  return (catalog[text] || text).replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}

/**
 * @param {number} number
 * @param {Intl.NumberFormatOptions} [options]
 */
export function formatNumber(number, options = { maximumFractionDigits: 10 }) {
  return number.toLocaleString(document.documentElement.lang, options);
}

/** @param {number} share from 0 to 1 */
export function percent(share) {
  return formatNumber(share, { style: "percent" });
}
