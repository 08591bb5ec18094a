/** Talk to the server. An action is kept until the server has it, through reloads and outages. */

const ANSWERED = [200, 400, 404, 409, 413];
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8000;
const TIMEOUT_MS = 10000;

/** @typedef {{seq: number, action: object, client: object}} Message */
/** @typedef {{status: number, body: any}} Reply */

export class Outbox {
  /**
   * @param {(troubled: boolean) => void} onTrouble told when requests start and stop failing
   * @param {() => void} onGone told that no run has this address any more
   */
  constructor(onTrouble, onGone) {
    this.prefix = `relylab-outbox:${location.pathname}`;
    this.onTrouble = onTrouble;
    this.onGone = onGone;
    /** @type {Promise<Reply> | null} the reply to the last message, while any is under way */
    this.last = null;
  }

  /** @returns {Message[]} what an earlier load of this page could not deliver, in order */
  unsent() {
    const stored = withStorage((storage) => Object.entries(storage)) ?? [];
    return stored
      .filter(([key]) => key.startsWith(this.prefix))
      .map(([, body]) => JSON.parse(body))
      .sort((one, other) => one.seq - other.seq);
  }

  /**
   * Messages go one at a time. Sending one twice is safe: the server stores each `seq` once.
   * Those behind one that is refused are dropped, and get its reply.
   * @param {Message} message
   * @returns {Promise<Reply>}
   */
  async send(message) {
    const [key, body] = [this.prefix + message.seq, JSON.stringify(message)];
    withStorage((storage) => storage.setItem(key, body));
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body };
    const turn = Promise.resolve(this.last).then((before) =>
      before && before.status !== 200 ? before : this.request("act", options),
    );
    this.last = turn;
    const reply = await turn;
    if (this.last === turn) this.last = null;
    // Another tab may have put its own message there since.
    withStorage((storage) => storage.getItem(key) === body && storage.removeItem(key));
    return reply;
  }

  /**
   * @param {string} route
   * @param {RequestInit} [options]
   * @returns {Promise<Reply>} only once the server itself has answered, and never for a run that is gone
   */
  async request(route, options = {}) {
    for (let failures = 0; ; failures++) {
      let askedPause = 0;
      try {
        // Each try may take longer, so that a long answer gets through a slow line in the end.
        const signal = timeout(TIMEOUT_MS * (failures + 1));
        const response = await fetch(route, { ...options, signal, credentials: "same-origin" });
        if (ANSWERED.includes(response.status)) {
          const body = await response.json();
          this.onTrouble(false);
          return response.status === 404 ? this.abandon() : { status: response.status, body };
        }
        askedPause = Number(response.headers.get("Retry-After")) * 1000 || 0;
      } catch {
        // No connection, or a reply that isn't ours, such as a hotel's sign-in page.
      }
      this.onTrouble(true);
      const backOff = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
      await pause(askedPause + backOff * (0.5 + Math.random()));
    }
  }

  /** Nothing can be delivered now, and whatever waits for a reply has nothing left to do. */
  abandon() {
    for (const { seq } of this.unsent()) {
      withStorage((storage) => storage.removeItem(this.prefix + seq));
    }
    this.onGone();
    return new Promise(() => {});
  }
}

/** @param {number} milliseconds */
export function timeout(milliseconds) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), milliseconds);
  return controller.signal;
}

/** Waits, but no longer than until the network is back. */
export function pause(milliseconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    addEventListener("online", resolve, { once: true });
  });
}

/** Storage can be blocked or full. What it would hold then lasts as long as the page does. */
export function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
