/** Fetch media ahead of time and whole, so that a trial starts only once they can be shown. */

import { fetchAhead, fetchNow } from "./clip-files.js";
import { h } from "./dom.js";
import { pause, timeout } from "./outbox.js";

const TRIES = 3;
const TIMEOUT_MS = 60000;
/** Four trials' pictures, with their overlays. */
const KEPT = 24;
const CLIP = /\.(mp3|wav|ogg|flac|aac|m4a|mp4|webm)$/;

/** @type {Map<string, Promise<string | null>>} */
const loads = new Map();
let waitForServer = async () => {};

/** @param {() => Promise<unknown>} wait settles once the server can be reached */
export function useConnection(wait) {
  waitForServer = wait;
}

/**
 * Screens are stored, and the site may move, so their paths leave out any sub-path.
 * @param {string} address
 */
export function located(address) {
  const site = import.meta.url.slice(0, import.meta.url.lastIndexOf("/static/"));
  return /^\/\w/.test(address) ? site + address : address;
}

/** @param {string} address */
export function preload(address) {
  if (CLIP.test(address)) return fetchAhead(located(address), waitForServer);
  if (!loads.has(address)) loads.set(address, load(address));
  for (const [old, loading] of [...loads].slice(0, -KEPT)) {
    loads.delete(old);
    loading.then((copy) => copy && URL.revokeObjectURL(copy));
  }
  return loads.get(address) ?? load(address);
}

/**
 * @param {string} address
 * @param {string} alt
 * @param {{again?: boolean}} [how] `again` fetches anew one that has failed
 * @returns {Promise<HTMLElement | null>} ready to show, or null if it won't load
 */
export async function image(address, alt, { again = false } = {}) {
  if (again && !(await loads.get(address))) loads.delete(address);
  const src = await preload(address);
  if (!src) return null;
  const element = h("img.stimulus", { src, alt });
  // The file is known to be sound; a hidden tab may refuse to decode it ahead of time.
  await element.decode().catch(() => {});
  return element;
}

/**
 * @param {{address: string, size: number}} clip
 * @param {(share: number) => void} onProgress
 */
export function loadClip({ address, size }, onProgress) {
  return fetchNow(located(address), size, waitForServer, onProgress);
}

async function load(address) {
  for (let tries = 1; tries <= TRIES; tries++) {
    try {
      const cache = tries === 1 ? "default" : "reload";
      const response = await fetch(located(address), { cache, signal: timeout(TIMEOUT_MS) });
      const blob = await response.blob();
      (await createImageBitmap(blob)).close();
      return URL.createObjectURL(blob);
    } catch {
      // An outage is no fault of the image's, so it uses up one try however long it lasts.
      await pause(500 * tries);
      await waitForServer();
    }
  }
  return null;
}
