/** A chat with a live assistant, inside a trial. Whatever it says is plain text. */

import { direction } from "./direction.js";
import { keepEntries } from "./drafts.js";

const NEAR_THE_END_PX = 40;

/**
 * @param {object} screen
 * @param {import("./kit.js").Kit} ui
 * @param {(screen: object) => void} onChange told of each later state of the same screen
 */
export function chat(screen, ui, onChange) {
  const { h, gettext } = ui;
  let now = screen.assistant;
  let isSending = false;
  const log = h("div.chat-log", { role: "group", "aria-label": gettext("Messages"), tabindex: 0 });
  const heading = h("h2.eyebrow", { translate: "no" }, now.name);
  const terms = h("p.hint.chat-terms");
  const node = h("section.card.chat", {}, h("div.chat-top", {}, heading, terms), log);
  // The log itself is not live, or a screen reader would stutter over every word.
  const announcer = h("p.chat-announcer", { role: "status" });
  const field = ui.text({ label: gettext("Your message"), lines: 2, limit: now.longest });
  const box = field.node.querySelector("textarea");
  const button = ui.button(gettext("Send"), send, { quiet: true, type: "submit" });

  /** @returns {HTMLElement} the last reply's text */
  function draw(messages = now.messages) {
    const greeting = now.greeting && bubble("theirs", now.name, now.greeting, ui);
    const empty = h("p.hint.chat-empty", {}, gettext("You can write here before you answer."));
    const said = messages.flatMap((each) => exchange(each, now, ui));
    const all = [greeting, ...said].filter(Boolean);
    keepingTheEnd(log, () => log.replaceChildren(...(all.length ? all : [empty])));
    terms.replaceChildren(...termsOf(now, ui).map((term) => h("span", {}, term, " ")));
    // Neither is disabled, which would throw the focus out.
    button.setAttribute("aria-disabled", isSending || !now.open);
    box.readOnly = now.left === 0 && !isWaiting(now);
    return [...log.querySelectorAll(".theirs .words")].at(-1);
  }

  async function send() {
    const message = field.value();
    if (isSending || !now.open || message === null || !field.check()) return box.focus();
    isSending = true;
    const sent = ui.record({ message });
    type(box, "");
    draw([...now.messages, { text: message, reply: "", status: "waiting" }]);
    log.scrollTop = log.scrollHeight;
    announcer.textContent = gettext("Waiting for the reply.");
    const after = await sent;
    isSending = false;
    if (after) await keepUp(after);
  }

  async function keepUp(after) {
    if (!after.assistant) return; // time ran out
    now = after.assistant;
    onChange(after);
    const words = draw();
    if (isWaiting(now)) {
      const later = await ui.follow((text) => keepingTheEnd(log, () => write(words, text)));
      return keepUp(later);
    }
    const last = now.messages.at(-1);
    announcer.textContent = [last.reply, noteOn(last, now, ui)].filter(Boolean).join(" ");
    if (last.status === "failed" && now.open && !box.value) type(box, last.text);
  }

  draw();
  ui.shown.then(() => log.scrollTo(0, log.scrollHeight));
  if (!now.active) return node;

  const form = h("form.chat-form", { novalidate: true, autocomplete: "off" }, field.node, button);
  box.enterKeyHint = "send";
  box.addEventListener("keydown", (event) => {
    // Enter also picks a word in Chinese and Japanese input. Safari says so only by its key code.
    const composing = event.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || composing) return;
    event.preventDefault();
    if (!event.repeat) send();
  });
  keepEntries(form, "assistant");
  node.append(form, announcer);
  node.classList.add("active");
  if (isWaiting(now)) keepUp(screen);
  return node;
}

function isWaiting({ messages }) {
  return messages.at(-1)?.status === "waiting";
}

function termsOf(chat, { gettext, formatNumber }) {
  const { active, left, cost, spent } = chat;
  return [
    active && gettext("Messages left: {left}", { left }),
    active && cost > 0 && gettext("Points per message: {cost}", { cost: formatNumber(cost) }),
    !active && spent > 0 && gettext("Points spent: {points}", { points: formatNumber(spent) }),
  ].filter(Boolean);
}

function exchange(message, chat, ui) {
  const isComing = message.status === "waiting" && chat.active;
  const reply = (message.reply || isComing) && bubble("theirs", chat.name, message.reply, ui);
  if (isComing) reply.classList.add("coming");
  const note = noteOn(message, chat, ui);
  const own = bubble("own", ui.gettext("You"), message.text, ui);
  return [own, reply, note && ui.h("p.hint.chat-note", {}, note)];
}

function noteOn({ status, reply, cut_short }, { active, cost }, { gettext }) {
  if (status === "waiting")
    return !active && gettext("You answered before the reply was complete.");
  if (status === "answered") return cut_short && gettext("The reply reached its length limit.");
  return [
    reply ? gettext("The reply broke off.") : gettext("No reply came."),
    cost > 0 && gettext("It cost you nothing."),
    active && gettext("You can still give your answer."),
  ]
    .filter(Boolean)
    .join(" ");
}

function bubble(whose, speaker, text, { h }) {
  const words = h("span.words", { translate: "no" });
  write(words, text);
  return h(`p.bubble.${whose}`, {}, h("span.chat-speaker", {}, `${speaker}: `), words);
}

function write(words, text) {
  words.textContent = text;
  words.dir = direction(text) ?? "auto";
}

/** As if typed, so that the draft follows. */
function type(box, text) {
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Someone who has scrolled up to read is left where they are. */
function keepingTheEnd(log, change) {
  const top = log.scrollTop;
  const wasAtEnd = log.scrollHeight - top - log.clientHeight < NEAR_THE_END_PX;
  change();
  log.scrollTop = wasAtEnd ? log.scrollHeight : top;
}
