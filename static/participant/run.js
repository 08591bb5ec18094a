/** The run's page: draw the screen that the server names, and send back what is done on it. */

import { h, heading } from "./dom.js";
import { openDraft } from "./drafts.js";
import { listen } from "./follow.js";
import { makeKit } from "./kit.js";
import { preload, useConnection } from "./media.js";
import { Outbox, pause, timeout } from "./outbox.js";
import { drawEnding, mountRights } from "./rights.js";
import { Stopwatch } from "./stopwatch.js";
import { gettext, isTranslated, useCatalog } from "./words.js";

const setup = JSON.parse(document.getElementById("setup").textContent);
const main = document.querySelector("main");
const progress = document.querySelector("progress");
const notice = document.getElementById("notice");

const FOLLOW_AGAIN_MS = 1000;
const HERE_EVERY_MS = 3000;

const stopwatch = new Stopwatch();
const outbox = new Outbox(showTrouble, showGone);
const drawers = { end: drawEnding };
const parts = {};
const showRights = mountRights(() => leave().catch(giveUp));
let shown = null;
let showing = new AbortController();
/** Wraps an action for the outbox, as the next one on the screen that is shown. */
let nextMessage = null;

function showTrouble(troubled) {
  const message = [
    outbox.last
      ? gettext("The connection is down, so your last answer is waiting to be sent.")
      : gettext("The connection is down."),
    gettext("Please keep this page open. We will keep trying."),
    setup.contact && gettext("If this lasts, write to {contact}.", { contact: setup.contact }),
  ];
  const text = troubled ? message.filter(Boolean).join(" ") : "";
  if (notice.textContent !== text) notice.textContent = text;
}

/** The link was replaced, or its run deleted. */
function showGone() {
  shown = null;
  showing.abort();
  showRights({ screen: {} });
  progress.remove();
  const title = heading(gettext("This link no longer works"));
  const lost = outbox.last && h("p", {}, gettext("Your last answer was not saved."));
  const remedy = h("p.lead", {}, gettext("Please ask the researcher for a new one."));
  main.replaceChildren(h("div.screen", {}, title, remedy, lost));
  setBusy(false);
  title.tabIndex = -1;
  title.focus();
}

function isBusy() {
  return main.getAttribute("aria-busy") !== "false";
}

function setBusy(busy) {
  main.inert = busy;
  main.setAttribute("aria-busy", busy);
}

/** Put a message at the top of the screen, and take the participant to it. */
function alertWith(message) {
  main.querySelector(".alert")?.remove();
  const alert = h("p.alert", { role: "alert", tabindex: -1 }, message);
  main.prepend(alert);
  setBusy(false);
  alert.focus();
}

/** Draw a state, and give its paradigm the means to act on it. */
async function show(state, { reloaded = false, woken = false } = {}) {
  showing.abort();
  showing = new AbortController();
  let seq = state.seq;
  let announceShown;
  let isFollowed = false;
  const arrived = performance.now();
  const moveDraft = openDraft(state);
  const isCurrent = () => shown === state && !isBusy();
  const message = (action) => ({ seq: seq++, action, client: stopwatch.read() });
  const screen = {
    async send(action) {
      if (!isCurrent()) return;
      if (!(await deliver([message(action)]).catch(giveUp))) seq--;
    },
    async record(action) {
      if (!isCurrent()) return false;
      const noted = message(action);
      const { status, body } = await outbox.send(noted);
      if (status === 200) moveDraft(noted.seq + 1);
      else if (isCurrent()) await catchUp().catch(giveUp);
      return status === 200 ? body.screen : null;
    },
    follow(onText) {
      isFollowed = true;
      return new Promise((resolve) => {
        const done = (after) => resolve(after.screen);
        screen.shown.then(() => follow(state, () => seq, onText, done)).catch(giveUp);
      });
    },
    async redraw() {
      const { body } = await outbox.request("state");
      if (isCurrent()) await show(body, { woken: body.seq === seq });
    },
    shown: new Promise((resolve) => {
      announceShown = resolve;
    }),
    gone: showing.signal,
    measure: (values) => Object.assign(stopwatch.measured, values),
    restartClock: () => stopwatch.restartClock(),
    untilWake: () => state.wake_in_ms - (performance.now() - arrived),
  };

  shown = state;
  nextMessage = message;
  const content = await drawers[state.screen.type](state.screen, makeKit(screen, parts));
  if (shown !== state) return; // they left while its image was loading
  showRights(state);
  main.replaceChildren(h("div.screen", {}, content));
  main.dataset.seq = state.seq;
  progress.value = state.progress;
  setBusy(false);

  const target = main.querySelector("[data-focus]") ?? main.querySelector("h1");
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  if (target.matches("h1")) scrollTo(0, 0);
  else target.scrollIntoView({ block: "nearest" });

  // No action has reported on the screen before a wake, so its time hidden carries over.
  if (woken) stopwatch.restartClock();
  else stopwatch.restart(reloaded);
  state.preload.forEach(preload);
  announceShown();
  if (state.expected) sayHere(screen.gone);
  if (state.wake_in_ms !== null) {
    setTimeout(() => wake(isCurrent, () => seq).catch(giveUp), screen.untilWake());
  }
  if ("awaiting" in state && !isFollowed) {
    const redraw = (after) => show(after, { woken: true });
    follow(state, () => seq, null, redraw).catch(giveUp);
  }
}

/**
 * Partners may be waiting, and must not take a slow reader for someone who has quit.
 * Each timer is set after a reply: a hidden tab would slow a chain of timers to one a minute.
 */
async function sayHere(gone) {
  while (!gone.aborted) {
    await fetch("here", { method: "POST", signal: timeout(HERE_EVERY_MS) }).catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, HERE_EVERY_MS));
  }
}

/** Wait for an effect's result, through any loss of the connection, while its screen is shown. */
async function follow(state, seqNow, onText, onResult) {
  function heard(text) {
    if (shown !== state) return false;
    if (onText) stopwatch.measured.streamed_characters = [...text].length;
    onText?.(text);
    return true;
  }
  heard("");
  while (shown === state) {
    await listen(heard);
    const { body } = await outbox.request("state");
    if (shown === state && !isBusy()) {
      if (body.seq > seqNow()) return catchUp();
      if (body.seq === seqNow() && !("awaiting" in body)) {
        delete stopwatch.measured.streamed_characters;
        return onResult(body);
      }
    }
    await pause(FOLLOW_AGAIN_MS);
  }
}

/** The server said that the screen would change by now. */
async function wake(isCurrent, seqNow) {
  await outbox.last;
  if (!isCurrent()) return;
  const seq = seqNow();
  const { body } = await outbox.request("state");
  // Something may have been recorded meanwhile, which this state doesn't have yet.
  if (seq !== seqNow() || outbox.last) return wake(isCurrent, seqNow);
  if (isCurrent()) await show(body, { woken: body.seq === seq });
}

/** @returns {Promise<boolean>} whether the screen has moved on */
async function deliver(messages) {
  setBusy(true);
  const replies = await Promise.all(messages.map((message) => outbox.send(message)));
  const { status, body } = replies.at(-1);
  if (status === 200) await show(body, { reloaded: !shown });
  else if (status === 409) await catchUp();
  else {
    // The screen stays, with whatever was typed on it, unless the server has another by now.
    const { body: current } = await outbox.request("state");
    const stays = current.seq === messages[0].seq && shown?.wake_in_ms === null;
    if (!stays) await show(current, { reloaded: true });
    alertWith(gettext("That could not be saved. {reason}", { reason: reason(body.error) }));
    return !stays;
  }
  return true;
}

/** It follows any answer that is still on its way, and holds even if another tab has moved on. */
async function leave() {
  const action = { leave_study: true };
  setBusy(true);
  let { status, body } = await outbox.send(nextMessage(action));
  while (status !== 200) {
    ({ body } = await outbox.request("state"));
    if (body.screen.type === "end") break;
    ({ status, body } = await outbox.send({ seq: body.seq, action, client: {} }));
  }
  await show(body);
}

/** Refusals meant for programs have no translation, so only English pages show those. */
function reason(error) {
  const readable = isTranslated(error) || /^en\b/i.test(document.documentElement.lang);
  return readable ? gettext(error) : gettext("Please check your answer, and try again.");
}

async function catchUp() {
  setBusy(true);
  await show((await outbox.request("state")).body, { reloaded: true });
  if (["left", "withdrawn"].includes(shown.screen.status)) return;
  alertWith(
    gettext("You had already answered that in another tab. That answer stands. Please go on here."),
  );
}

async function resume() {
  const { body } = await outbox.request("state");
  const returned = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  await show(body, { reloaded: returned || body.seq > 0 });
}

function giveUp(error) {
  console.error(error);
  dispatchEvent(new ErrorEvent("error", { error })); // for faults.js
  alertWith(gettext("Something went wrong. Please reload this page. Your answers are kept."));
}

async function start() {
  useCatalog(setup.strings);
  useConnection(() => outbox.request("state"));
  // All now, so that no later screen depends on the network for its code.
  await Promise.all([
    ...Object.entries(setup.scripts).map(async ([type, address]) => {
      drawers[type] = (await import(address)).default;
    }),
    ...Object.entries(setup.parts).map(async ([name, address]) => {
      parts[name] = await import(address);
    }),
  ]);
  const unsent = outbox.unsent();
  await (unsent.length ? deliver(unsent) : resume());
}

// A page brought back by the Back button would show a screen that is long past.
addEventListener("pageshow", (event) => event.persisted && location.reload());
start().catch(giveUp);
