/** What a participant may always do: see their consent, leave, and withdraw. */

import drawEnd from "./end.js";

/**
 * The foot of the run's page. It lies outside `main`, so it is the same on every screen.
 * @param {() => void} leave
 * @returns {(state: object) => void} fits it to a state
 */
export function mountRights(leave) {
  const rights = document.getElementById("rights");
  const leaving = rights.querySelector("details");
  const offer = rights.querySelector(".offer");
  let before = null;

  rights.querySelector("#stay").addEventListener("click", () => {
    leaving.open = false;
    leaving.querySelector("summary").focus();
  });
  rights.querySelector("#leave").addEventListener("click", (event) => {
    if (event.detail > 1) return; // the second half of a double click
    leaving.open = false;
    leave();
  });
  leaving.addEventListener("toggle", () => {
    if (leaving.open) leaving.scrollIntoView({ block: "nearest" });
  });

  return (state) => {
    const consented = Boolean(state.consented);
    rights.hidden = !consented;
    leaving.hidden = state.screen.type === "end";
    offer.hidden = !(consented && before === false);
    before = consented;
  };
}

/**
 * The last screen. Someone who left reads their debrief before any link takes them away.
 * @param {{status: string, debrief?: {title?: string, html: string}[]}} screen
 * @param {import("./kit.js").Kit} ui
 */
export function drawEnding(screen, ui) {
  const { h, gettext } = ui;
  const parts = drawEnd(screen, ui).flat(Infinity).filter(Boolean);
  if (screen.status !== "left") return parts;

  const debrief = (screen.debrief ?? []).map(({ title, html }) =>
    h(
      "section.card",
      {},
      h("h2.eyebrow", { dir: "auto" }, title ?? gettext("About this study")),
      ui.prose(html),
    ),
  );
  const withdrawal = h(
    "p",
    {},
    gettext("You can also have the answers that you gave erased."),
    " ",
    h("a", { href: "withdraw" }, gettext("Withdraw my answers")),
  );
  const afterLead = parts.findIndex((part) => part.matches(".lead")) + 1;
  parts.splice(afterLead || parts.length, 0, ...debrief, withdrawal);
  return parts;
}
