/** Draw screens for someone who only looks at them, with a kit that is linked to no run. */

import * as assistant from "./assistant.js";
import { stillPlayer } from "./clips.js";
import { h } from "./dom.js";
import * as explanations from "./explanations.js";
import * as games from "./games.js";
import { playStill } from "./games-still.js";
import { makeKit } from "./kit.js";
import * as offering from "./offering.js";
import * as profile from "./profile.js";

const nothing = () => {};

/**
 * @param {object} still
 * @param {Promise<void>} still.shown
 * @param {(address: string) => string | undefined} still.locate where a picture or a clip is
 * @param {() => void} [still.send] for a screen that goes on by itself, as the dots do
 * @param {number} [still.wakeInMs] what a countdown stands at, if that is known
 */
export function stillKit({ shown, locate, send = nothing, wakeInMs = Number.NaN }) {
  const link = {
    send,
    shown,
    gone: AbortSignal.abort(), // so that nothing live starts
    record: nothing,
    follow: () => new Promise(nothing),
    measure: nothing,
    restartClock: nothing,
    untilWake: () => wakeInMs,
  };
  const player = (screen) => stillPlayer(screen, locate(screen.item.clip.address));
  const parts = { assistant, clips: { player }, explanations, offering, profile };
  const kit = makeKit(link, { ...parts, games: { ...games, play: playStill } });
  const ticking = kit.countdown;
  const countdown = (milliseconds = wakeInMs) =>
    Number.isFinite(milliseconds)
      ? ticking(milliseconds).cloneNode(true) // a copy doesn't tick
      : h("span.countdown", {}, "–:––");
  // The participant's page fetches its pictures, and this one may fetch nothing.
  const image = async (address, alt) => h("img.stimulus", { src: locate(address), alt });
  // In place, since the kit's own parts, such as an explanation's overlay, draw with it too.
  return Object.assign(kit, { countdown, image });
}
