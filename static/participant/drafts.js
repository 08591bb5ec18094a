/** What has been entered in a screen's questions stays in this browser until it is sent. */

import { withStorage } from "./outbox.js";

const PREFIX = "relylab-draft:";
const KEY = PREFIX + location.pathname;
/** For a run that was abandoned, perhaps on a shared computer. */
const LIFETIME_MS = 24 * 60 * 60 * 1000;

/** @type {{seq: number, forms: Record<string, any[]>}} */
let current = { seq: -1, forms: {} };

/**
 * Take up this screen's draft, and drop any other screen's.
 * @returns {(seq: number) => void} call it when the run's count moves on, but the screen stays
 */
export function openDraft({ seq, screen }) {
  forgetDrafts(({ at }) => Date.now() - at > LIFETIME_MS);
  const stored = withStorage((storage) => JSON.parse(storage.getItem(KEY)));
  const found = [current, stored].find((each) => each?.seq === seq && screen.type !== "end");
  const draft = { seq, forms: found?.forms ?? {} };
  current = draft;
  store(draft);
  return (next) => store(Object.assign(draft, { seq: next }));
}

/** Of every run in this browser. */
export function forgetDrafts(isDue = () => true) {
  withStorage((storage) => {
    for (const [key, text] of Object.entries(storage)) {
      if (key.startsWith(PREFIX) && isDue(JSON.parse(text))) storage.removeItem(key);
    }
  });
}

/**
 * Fill the form from the draft, and keep the draft up to date.
 * @param {HTMLElement} form
 * @param {string} name tells it from a form with other questions, or with them in another order
 */
export function keepEntries(form, name) {
  const draft = current;
  const inputs = [...form.querySelectorAll("input, textarea")];
  const property = ({ type }) => (["radio", "checkbox"].includes(type) ? "checked" : "value");
  // Only what was used is kept, since a slider has a position before it has an answer.
  const used = new Set();
  form.addEventListener("input", ({ target }) => used.add(target));

  for (const [place, entry] of (draft.forms[name] ?? []).entries()) {
    if (!entry) continue;
    inputs[place][property(inputs[place])] = entry;
    inputs[place].dispatchEvent(new Event("input", { bubbles: true }));
  }
  form.addEventListener("input", () => {
    draft.forms[name] = inputs.map((input) => used.has(input) && input[property(input)]);
    store(draft);
  });
}

function store(draft) {
  if (draft !== current) return;
  withStorage((storage) => {
    // First, so that a full storage can't leave an older entry to come back.
    storage.removeItem(KEY);
    if (Object.keys(draft.forms).length === 0) return;
    storage.setItem(KEY, JSON.stringify({ ...draft, at: Date.now() }));
  });
}
