/** Fetch clips whole and ahead of time. They are large, and a line may be slow. */

import { pause } from "./outbox.js";

const TRIES = 3;
/** A download may take as long as it needs, so long as something keeps coming. */
const SILENCE_MS = 30000;
const MOST_KEPT = 5;
const MOST_BYTES_AHEAD = 60e6;

/** @type {Map<string, Download>} */
const downloads = new Map();
let queue = Promise.resolve();

/**
 * One at a time, so that the nearest trial's gets the whole line.
 * @param {string} url
 * @param {() => Promise<unknown>} waitForServer
 */
export function fetchAhead(url, waitForServer) {
  queue = queue.then(() => {
    const waiting = [...downloads.values()].filter((each) => !each.used);
    const bytes = waiting.reduce((sum, each) => sum + each.received, 0);
    if (downloads.has(url) || downloads.size >= MOST_KEPT || bytes > MOST_BYTES_AHEAD) return;
    downloads.set(url, new Download(url, waitForServer));
    return downloads.get(url).done;
  });
}

/**
 * @param {string} url
 * @param {number} size in bytes
 * @param {() => Promise<unknown>} waitForServer
 * @param {(share: number) => void} onProgress
 * @returns {Promise<string | null>} the address of its copy, which lasts until another is needed
 */
export function fetchNow(url, size, waitForServer, onProgress) {
  // One that wasn't foreseen means that those fetched ahead may never be wanted.
  const foreseen = downloads.has(url);
  for (const [other, each] of downloads) {
    if (other === url ? each.isOver && each.received !== size : each.used || !foreseen) {
      each.discard();
      downloads.delete(other);
    }
  }
  if (!downloads.has(url)) downloads.set(url, new Download(url, waitForServer));
  return Object.assign(downloads.get(url), { used: true, size, onProgress }).done;
}

class Download {
  constructor(url, waitForServer) {
    Object.assign(this, { url, waitForServer, parts: [], received: 0 });
    this.done = this.persist().finally(() => {
      this.isOver = true;
    });
  }

  discard() {
    this.discarded = true;
    this.attempt.abort();
    this.done.then((copy) => copy && URL.revokeObjectURL(copy));
  }

  async persist() {
    let furthest = 0;
    for (let failures = 0; !this.discarded; ) {
      try {
        return URL.createObjectURL(await this.fetchRest(failures ? "reload" : "default"));
      } catch {
        // Neither an outage nor a line that drops now and then is the clip's fault.
        failures = this.received > furthest ? 1 : failures + 1;
        furthest = Math.max(furthest, this.received);
        if (failures === TRIES || this.discarded) break;
        await pause(500 * failures);
        await this.waitForServer();
      }
    }
    Object.assign(this, { parts: [], received: 0 });
    return null;
  }

  async fetchRest(cache) {
    const attempt = new AbortController();
    this.attempt = attempt;
    const watch = () => setTimeout(() => attempt.abort(), SILENCE_MS);
    let silence = watch();
    const headers = this.received ? { Range: `bytes=${this.received}-` } : {};
    const response = await fetch(this.url, { cache, headers, signal: attempt.signal });
    const type = response.headers.get("Content-Type");
    if (!response.ok || !/^(audio|video)\//.test(type)) throw new Error("Not a clip");
    if (response.status !== 206) Object.assign(this, { parts: [], received: 0 });

    const reader = response.body.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(silence);
      silence = watch();
      this.parts.push(new Blob([read.value])); // which the browser is free to keep on disk
      this.received += read.value.length;
      this.onProgress?.(this.received / this.size);
    }
    clearTimeout(silence);
    if (this.received < this.size) throw new Error("Cut short");
    return new Blob(this.parts.splice(0), { type });
  }
}
