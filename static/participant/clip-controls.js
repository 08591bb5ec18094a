/** What is seen of a clip's player. */

import { direction } from "./direction.js";
import { h, newId } from "./dom.js";
import { formatNumber, gettext } from "./words.js";

/** @param {import("./clip-player.js").Player} player */
export function controls(player) {
  const { clip, media } = player;
  const terms = h("span", { id: newId() });
  const button = (tag, press) => {
    const onclick = (event) => event.detail < 2 && press();
    return h(tag, { type: "button", "aria-describedby": terms.id, onclick });
  };
  const toggle = button("button", () => player.toggle());
  const restart = button("button.quiet", () => {
    player.playFromStart();
    toggle.focus();
  });
  restart.append(gettext("Start again"));
  // Hidden from screen readers, some of which would beep or count over the sound.
  const bar = h("progress", { "aria-hidden": "true" });
  const time = h("span.clip-time", { dir: "ltr", translate: "no" });
  const news = h("span", { role: "status" });
  const name = clip.kind === "video" ? gettext("Video") : gettext("Audio");
  const node = h(
    "div.card.clip",
    { role: "group", "aria-label": name },
    media,
    h("div.clip-controls", {}, toggle, restart, h("div.clip-track", {}, bar, time)),
    h("p.hint.clip-terms", {}, news, " ", terms),
    clip.transcript && transcript(player),
  );

  function refresh() {
    const { at, left, playing, plays } = player;
    const length = Number.isFinite(media.duration) ? media.duration : clip.seconds;
    const isThrough = at === null && plays > 0;
    const begin = plays ? gettext("Play again") : gettext("Play");
    say(toggle, playing ? gettext("Pause") : at === null ? begin : gettext("Resume"));
    // Not `disabled`, which would drop the keyboard's place.
    toggle.setAttribute("aria-disabled", at === null && left === 0);
    toggle.classList.toggle("quiet", isThrough);
    restart.hidden = playing || at === null || left === 0;
    bar.value = isThrough ? 1 : length ? (at ?? 0) / length : 0;
    const place = isThrough ? length : (at ?? 0);
    say(time, length ? `${clock(place, isThrough)} / ${clock(length, true)}` : clock(at ?? 0));
    const rules = [
      !player.mayRespond && gettext("Please play the recording to its end first."),
      left !== null && gettext("Plays left: {left}", { left: formatNumber(left) }),
    ];
    say(terms, rules.filter(Boolean).join(" "));
  }
  return { node, refresh, announce: (text) => say(news, text) };
}

function transcript(player) {
  const text = player.clip.transcript;
  const ontoggle = ({ target }) => target.open && player.note("transcript");
  return h(
    "details",
    { ontoggle },
    h("summary", {}, gettext("Transcript")),
    h("p", { dir: direction(text), translate: "no" }, text),
  );
}

/** Only on a change, so that a screen reader doesn't repeat it and a translation stays. */
function say(element, text) {
  if (element.said !== text) element.textContent = text;
  element.said = text;
}

function clock(seconds, isWhole = false) {
  const count = isWhole ? Math.max(1, Math.round(seconds)) : Math.floor(seconds);
  return `${Math.floor(count / 60)}:${String(count % 60).padStart(2, "0")}`;
}
