/** Draw an adviser's named explanations. */

/**
 * @param {{explanations: object[], item: object, adviser: object}} _screen
 * @param {{question: HTMLElement | null, picture: HTMLElement | null}} _item the item's own nodes,
 *   which highlights and overlays change
 * @param {import("./kit.js").Kit} _ui
 * @returns {Promise<{node: HTMLElement, reveal: () => void}>} `node` goes in the adviser's card.
 *   `reveal` is called when the advice appears, and only then may the item's nodes change.
 */
export async function explain(_screen, _item, _ui) {
  return { node: document.createElement("div"), reveal() {} };
}
