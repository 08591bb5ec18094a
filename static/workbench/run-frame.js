/** Draw a stored screen as the participant's page does, with a kit that is linked to no run. */

import * as assistant from "../participant/assistant.js";
import { stillPlayer } from "../participant/clips.js";
import { h } from "../participant/dom.js";
import * as explanations from "../participant/explanations.js";
import { makeKit } from "../participant/kit.js";
import { located } from "../participant/media.js";
import * as profile from "../participant/profile.js";
import { drawEnding } from "../participant/rights.js";
import { useCatalog } from "../participant/words.js";

const setup = JSON.parse(document.getElementById("setup").textContent);
const main = document.querySelector("main");
const nothing = () => {};

/** @param {object[]} screens the one to draw, and then any that followed it */
async function show([screen, ...following]) {
  let announceShown;
  const link = {
    // Nothing can be pressed, so this is a screen going on by itself, as the dots do.
    send: () => following.length > 0 && show(following).catch(giveUp),
    shown: new Promise((resolve) => {
      announceShown = resolve;
    }),
    record: nothing,
    follow: () => new Promise(nothing),
    measure: nothing,
    restartClock: nothing,
    untilWake: () => Number.NaN, // the log doesn't hold it
  };
  const kit = makeKit(link, { assistant, clips: { player }, explanations, profile });
  const ticking = kit.countdown;
  const countdown = (milliseconds) =>
    Number.isFinite(milliseconds)
      ? ticking(milliseconds).cloneNode(true) // a copy doesn't tick
      : h("span.countdown", {}, "–:––");
  // In place, since the kit's own parts, such as an explanation's overlay, draw with it too.
  Object.assign(kit, { countdown, image });

  const draw =
    screen.type === "end" ? drawEnding : (await import(setup.scripts[screen.type])).default;
  main.replaceChildren(h("div.screen", {}, await draw(screen, kit)));
  announceShown();
}

/** The participant's page fetches its pictures, and this one may fetch nothing. */
async function image(address, alt) {
  return h("img.stimulus", { src: located(address), alt });
}

function player(screen) {
  return stillPlayer(screen, located(screen.item.clip.address));
}

function giveUp(error) {
  console.error(error);
  main.replaceWith(h("main", {}, h("p.alert", { lang: "en" }, "This screen could not be drawn.")));
}

useCatalog(setup.strings);
show(setup.screens).catch(giveUp);
