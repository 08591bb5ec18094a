/** A case's profile, as a labelled table. */

/** @param {object[]} _lines */
export function profileTable(_lines) {
  return null;
}
