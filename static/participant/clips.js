/** Play an item's audio or video, and report each play. */

/**
 * @param {{item: {clip: object}, playback: object, stage: string}} _screen
 * @param {import("./kit.js").Kit} _ui
 * @returns {Promise<{node: HTMLElement, played: Promise<void>} | null>} null if it won't load.
 *   `played` settles once a response is allowed, which is at once unless the study says otherwise.
 */
export async function player(_screen, _ui) {
  return null;
}
