/** Keep the monitor current: over a socket where there is one, and by asking where there isn't. */

import { morph } from "./morph.js";

const POLL_MS = 5000;
const SILENCE_MS = 20_000; // the server sends something every few seconds
const LONGEST_RETRY_MS = 60_000;
const STATES = {
  live: "Live",
  polling: "Updating every few seconds",
  lost: "The connection is lost, so these figures may be behind. This page keeps trying.",
  refused: "You are signed out, or no longer have access. Reload the page to sign in.",
  frozen: "Frozen. The study itself goes on.",
};

const board = document.getElementById("board");
const connection = document.getElementById("connection");
const freeze = document.getElementById("freeze");
const query = `?source=${board.dataset.source}`;

let state = null;
let frozen = false;
let latest = null;

/** @param {keyof STATES} next @param {string} [html] the board, if it has changed */
function update(next, html) {
  state = next;
  latest = html || latest;
  if (latest && !frozen) {
    morph(board, latest);
    latest = null;
  }
  const shown = frozen ? "frozen" : state;
  // A screen reader speaks the status whenever it is set.
  if (connection.dataset.state === shown) return;
  connection.dataset.state = shown;
  connection.textContent = STATES[shown];
}

/** @returns {Promise<boolean>} whether anything came, once the socket has closed or gone silent */
async function listen() {
  const address = new URL(`socket/${query}`, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  let heard = false;
  return new Promise((resolve) => {
    const giveUp = () => {
      clearTimeout(silence);
      socket.onmessage = socket.onclose = null;
      socket.close();
      resolve(heard);
    };
    let silence = setTimeout(giveUp, POLL_MS);
    socket.onclose = giveUp;
    socket.onmessage = ({ data }) => {
      heard = true;
      clearTimeout(silence);
      silence = setTimeout(giveUp, SILENCE_MS);
      update("live", data);
    };
  });
}

async function poll() {
  try {
    const response = await fetch(`board/${query}`, { signal: AbortSignal.timeout(SILENCE_MS) });
    if (response.redirected || [403, 404].includes(response.status)) update("refused");
    else if (response.ok) update("polling", await response.text());
    else update("lost");
  } catch {
    update("lost");
  }
}

async function watch() {
  for (let failures = 0; state !== "refused"; failures++) {
    if (await listen().catch(() => false)) failures = 0;
    const retryAt = Date.now() + Math.min(POLL_MS * 2 ** failures, LONGEST_RETRY_MS);
    do {
      await poll();
      // With the server out of reach, a socket's failure says nothing about the proxy.
      if (state === "lost") failures = -1;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    } while (state === "polling" && Date.now() < retryAt);
  }
}

freeze.hidden = false;
freeze.addEventListener("click", () => {
  frozen = !frozen;
  freeze.textContent = frozen ? "Unfreeze" : "Freeze this page";
  update(state ?? "polling");
});
watch();
