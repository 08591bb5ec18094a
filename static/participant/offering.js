/** Advice that may not come, the button that dismisses it, and the AI's switch. */

/**
 * Neither control draws the screen anew, so what has been entered stays, and so does the clock.
 * @param {{offering: object}} screen
 * @param {import("./kit.js").Kit} ui
 */
export function offering({ offering: offer }, ui) {
  const { h, gettext } = ui;
  let { status, ai_off: isOff } = offer;
  let wasOff = isOff;
  const note = h("p.hint", { role: "status", tabindex: -1 });
  const places = [];
  const onPutAway = [];

  const first = [
    gettext("First give your own answer."),
    gettext("If no advice follows, it is final."),
  ].join(" ");
  const onAgain = gettext("Advice is on again from the next question.");

  function words() {
    if (isOff) return gettext("Advice is switched off.");
    if (status === "pending") return first;
    if (wasOff) return onAgain;
    return status === "dismissed"
      ? gettext("Advice dismissed.")
      : gettext("No advice on this question.");
  }

  function show() {
    note.textContent = status === "offered" ? "" : words();
    for (const each of places) each.classList.toggle("empty", status !== "offered");
  }

  function putAway() {
    status = "dismissed";
    for (const undo of onPutAway) undo();
    for (const tag of document.querySelectorAll(".tag.from-adviser")) tag.remove();
  }

  function dismiss() {
    ui.record({ dismiss: true });
    putAway();
    show();
    note.focus({ preventScroll: true }); // the button has gone, and this is where it was
  }

  function flip({ currentTarget: control }) {
    isOff = !isOff;
    wasOff ||= isOff;
    ui.record({ ai: isOff ? "off" : "on" });
    control.setAttribute("aria-checked", !isOff);
    if (isOff && offer.is_open && status === "offered") putAway();
    show();
  }

  /** It keeps its size when what it holds is put away. The first place has the note. */
  function place(node) {
    const longest = {
      "data-longest": offer.may_switch && (status === "pending" ? first : onAgain),
    };
    const instead = h("div.card.advice.waiting", longest, places.length === 0 && note);
    places.push(h("div.offered", {}, node, instead));
    show();
    return places.at(-1);
  }

  return {
    place,
    onPutAway,
    dismissButton:
      offer.may_dismiss &&
      h("button.quiet.dismiss", { type: "button", onclick: dismiss }, gettext("Dismiss")),
    aiSwitch:
      offer.may_switch &&
      h(
        "button.ai-switch",
        { type: "button", role: "switch", "aria-checked": String(!isOff), onclick: flip },
        offer.name ? gettext("Advice from {adviser}", { adviser: offer.name }) : gettext("Advice"),
        h("span.groove", { "aria-hidden": "true" }),
        h(
          "span.position",
          { "aria-hidden": "true" },
          h("span.on", {}, gettext("On")),
          h("span.off", {}, gettext("Off")),
        ),
      ),
  };
}
