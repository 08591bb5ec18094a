/** The run's page: draw the screen that the server names, and send back what is done on it. */

import { h } from "./dom.js";
import drawEnd from "./end.js";
import { makeKit } from "./kit.js";
import { preload, useConnection } from "./media.js";
import { Outbox } from "./outbox.js";
import { Stopwatch } from "./stopwatch.js";
import { gettext, useCatalog } from "./words.js";

const setup = JSON.parse(document.getElementById("setup").textContent);
const main = document.querySelector("main");
const progress = document.querySelector("progress");
const notice = document.getElementById("notice");

const stopwatch = new Stopwatch();
const outbox = new Outbox(showTrouble);
const drawers = { end: drawEnd };
let unsent = false;

function showTrouble(troubled) {
  const message = [
    unsent
      ? gettext("The connection is down, so your last answer is waiting to be sent.")
      : gettext("The connection is down."),
    gettext("Please keep this page open. We will keep trying."),
    setup.contact && gettext("If this lasts, write to {contact}.", { contact: setup.contact }),
  ];
  const text = troubled ? message.filter(Boolean).join(" ") : "";
  if (notice.textContent !== text) notice.textContent = text;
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

async function show(state, { reloaded = false } = {}) {
  async function send(action) {
    if (main.getAttribute("aria-busy") === "true") return;
    await deliver({ seq: state.seq, action, client: stopwatch.read() }).catch(giveUp);
  }
  const content = await drawers[state.screen.type](state.screen, makeKit(send));
  main.replaceChildren(h("div.screen", {}, content));
  main.dataset.seq = state.seq;
  progress.value = state.progress;
  setBusy(false);

  const target = main.querySelector("[data-focus]") ?? main.querySelector("h1");
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  if (target.matches("h1")) scrollTo(0, 0);
  else target.scrollIntoView({ block: "nearest" });

  stopwatch.restart(reloaded);
  state.preload.forEach(preload);
}

async function deliver(message) {
  setBusy(true);
  unsent = true;
  const { status, body } = await outbox.send(message);
  unsent = false;
  if (status === 200) return show(body);
  if (status === 409) {
    await show(body, { reloaded: true });
    return alertWith(
      gettext(
        "You had already answered that in another tab. That answer stands. Please go on here.",
      ),
    );
  }
  if (!main.dataset.seq) await resume();
  alertWith(gettext("That could not be saved. {reason}", { reason: body.error }));
}

async function resume() {
  const { body } = await outbox.request("state");
  const returned = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  await show(body, { reloaded: returned || body.seq > 0 });
}

function giveUp(error) {
  console.error(error);
  alertWith(gettext("Something went wrong. Please reload this page. Your answers are kept."));
}

async function start() {
  useCatalog(setup.strings);
  useConnection(() => outbox.request("state"));
  // All now, so that no later screen depends on the network for its code.
  await Promise.all(
    Object.entries(setup.scripts).map(async ([type, address]) => {
      drawers[type] = (await import(address)).default;
    }),
  );
  const message = outbox.unsent();
  await (message ? deliver(message) : resume());
}

// A page brought back by the Back button would show a screen that is long past.
addEventListener("pageshow", (event) => event.persisted && location.reload());
start().catch(giveUp);
