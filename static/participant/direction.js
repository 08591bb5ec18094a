/** Which way text runs. An item need not run the way that its study does. */

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Nko}\p{sc=Syriac}\p{sc=Thaana}]/u;

/**
 * By most of its words, since `dir="auto"` is misled by a first word such as "DNA" or "A.".
 * @param {...any} texts whatever isn't a string is passed over
 * @returns {"ltr" | "rtl" | null} null with no letters, so that the surroundings decide
 */
export function direction(...texts) {
  const strings = texts.flat(Infinity).filter((text) => typeof text === "string");
  const words = strings.join(" ").match(/\p{L}[\p{L}\p{M}]*/gu);
  if (!words) return null;
  const leftward = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  // A lone letter, as in "x + y", is a symbol in any language.
  const rightward = words.filter((word) => word.length > 1 && !RIGHT_TO_LEFT.test(word)).length;
  return leftward > 0 && leftward >= rightward ? "rtl" : "ltr";
}

/**
 * A scale rises leftwards throughout a right-to-left study, and elsewhere if its words do.
 * @param {...any} texts
 */
export function scaleDirection(...texts) {
  return document.dir === "rtl" ? "rtl" : direction(texts);
}

/**
 * A value for a sentence, fenced off if the two run different ways and would reorder each other.
 * @param {string} value
 * @param {string} sentence
 */
export function isolated(value, sentence) {
  const own = direction(value);
  if (!own || own === (direction(sentence.replace(/\{\w+\}/g, "")) ?? own)) return value;
  return `${own === "rtl" ? "\u2067" : "\u2066"}${value}\u2069`;
}
