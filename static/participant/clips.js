/** Play an item's audio or video, and report each play. */

import { Player } from "./clip-player.js";
import { h } from "./dom.js";
import { loadClip } from "./media.js";
import { gettext, percent } from "./words.js";

const QUIET_WAIT_MS = 300;
const DECODING_MS = 10000;

/** It outlives a screen, so that a clip plays on from one stage of its trial to the next. */
let current = null;

/**
 * @param {{item: {clip: object}, playback: object, number: number}} screen
 * @param {import("./kit.js").Kit} ui
 * @returns {Promise<{node: HTMLElement, played: Promise<void>} | null>} null if it won't load.
 *   `played` settles once a response is allowed, which is at once unless the study says otherwise.
 */
export async function player(screen, ui) {
  if (!current?.fits(screen)) {
    current?.release();
    current = null;
    const media = await whileLoading(screen.item.clip);
    current = media && new Player(screen, media);
  }
  return current?.attach(screen, ui) ?? null;
}

/** The player as it stood, for a page that fetches nothing and is linked to no run. */
export async function stillPlayer(screen, src) {
  const { node, mayRespond } = new Player(screen, mediaElement(screen.item.clip, src));
  return { node, played: new Promise((resolve) => mayRespond && resolve()) };
}

function mediaElement({ kind }, src) {
  // No controls of the browser's own: they would offer skipping, speeding up and saving.
  const oncontextmenu = (event) => event.preventDefault();
  const plain = { playsinline: true, disablepictureinpicture: true, disableremoteplayback: true };
  return h(kind, { ...plain, src, preload: "auto", oncontextmenu });
}

async function whileLoading(clip) {
  const [words, share] = [h("span", { role: "status" }), h("span", { "aria-hidden": "true" })];
  const notice = h("aside.clip-loading", {}, words, " ", share);
  // Outside `main`, which is inert until the screen is drawn.
  const timer = setTimeout(() => {
    document.querySelector("main").before(notice);
    setTimeout(() => words.append(gettext("Loading the recording…")), 50);
  }, QUIET_WAIT_MS);
  const src = await loadClip(clip, (done) => share.replaceChildren(percent(done)));
  const media = src && mediaElement(clip, src);
  const plays = media && (await canPlay(media));
  clearTimeout(timer);
  notice.remove();
  return plays ? media : null;
}

/** A phone or a hidden tab may decode nothing until Play is pressed, so silence is no failure. */
function canPlay(media) {
  return new Promise((resolve) => {
    media.onerror = () => resolve(false);
    // A browser that lacks the picture's codec would play the sound alone.
    media.oncanplay = () => resolve(media.videoWidth !== 0);
    media.onloadedmetadata = () => setTimeout(resolve, 1000, true);
    setTimeout(resolve, DECODING_MS, true);
    media.load();
  });
}

// So that a reload goes on from this very place. The outbox keeps the note until then.
addEventListener("pagehide", () => current?.pause());
document.addEventListener("visibilitychange", () => {
  if (document.hidden && current?.clip.kind === "video") current.pause();
});
