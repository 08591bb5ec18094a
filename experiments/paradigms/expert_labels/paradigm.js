const LONG_QUESTION = 240;
const PASS = "pass";

/** Guidelines that were opened stay open from item to item. */
let guidelinesOpen = false;
/** From Continue on the last page, until the server says whether an item needs them after all. */
let isLeaving = false;

export default function draw(screen, ui) {
  isLeaving &&= screen.stage === "fetching" || screen.stage === "done";
  if (screen.item) return item(screen, ui);
  if (screen.stage === "ready") return ready(screen, ui);
  if (screen.stage === "done") return done(screen, ui);
  return "failed" in screen ? waiting(screen, ui) : fetching(ui);
}

function ready(screen, ui) {
  const { h, gettext } = ui;
  const pause = gettext("You can stop at any time, and come back by the same link.");
  return [
    ui.heading(gettext("Ready to label?")),
    ui.prose(screen.html),
    h("p", {}, gettext("Each label is saved as you give it."), " ", pause),
    keysHint(ui),
    ui.form([], () => ({ next: true }), gettext("Start")),
  ];
}

/** While the next is fetched, this one stays just as it was answered, so that nothing flashes. */
async function item(screen, ui) {
  const { h, gettext } = ui;
  const { question, image, image_alt: alt } = screen.item;
  const isAnswered = screen.stage === "fetching";
  const number = ui.formatNumber(screen.labelled + screen.passed + (isAnswered ? 0 : 1));
  const top = h("h1.eyebrow", {}, gettext("Item {number}", { number }));
  const picture = image && (await ui.image(image, alt || gettext("Picture")));
  if (image && !picture) return isAnswered ? fetching(ui) : desk(ui, top, noPicture(image, ui));

  const size = question.length > LONG_QUESTION ? ".long" : "";
  const dir = ui.direction(question) ?? "ltr";
  const form = labelForm(screen, ui);
  if (!isAnswered) listenForNumbers(form, ui.gone);
  form.inert = isAnswered;
  return desk(
    ui,
    h("div.trial-top", {}, top, h("p.eyebrow", {}, tally(screen, ui))),
    h(
      "div.card.case",
      {},
      picture,
      question && h(`p.question${size}`, { dir, translate: "no" }, question),
    ),
    form,
    h("div.under", {}, keysHint(ui), isAnswered && slowNote(ui)),
    guidelines(screen, ui),
  );
}

function labelForm({ item, asked, chosen, stage, may_pass: mayPass }, ui) {
  const options = item.options.map((option, place) => ({
    ...option,
    badge: place < 9 && String(place + 1),
    verbatim: true,
  }));
  if (mayPass) options.push({ key: PASS, badge: "0", text: ui.gettext("I can't judge this one") });
  const label = ui.choices({
    label: asked ?? ui.gettext("Which label fits best?"),
    options,
    chosen: stage === "fetching" ? (chosen ?? PASS) : null,
  });
  const action = () => (label.value() === PASS ? { pass: true } : { label: label.value() });
  return ui.form([label], action, ui.gettext("Save and go on"));
}

/** A number chooses and Enter saves, so that a slip of the finger can still be put right. */
function listenForNumbers(form, gone) {
  function onkeydown(event) {
    const isOurs = event.target === document.body || event.target.closest(".desk");
    if (!isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
    // French keyboards have their digits behind Shift, so the key's place counts too.
    const digit = /^\d$/.test(event.key) ? event.key : event.code.match(/^Digit(\d)$/)?.[1];
    const badge = [...form.querySelectorAll(".badge")].find((each) => each.textContent === digit);
    if (!badge) return;
    event.preventDefault();
    const radio = badge.parentElement.querySelector("input");
    radio.click();
    radio.focus();
  }
  document.addEventListener("keydown", onkeydown, { signal: gone });
}

/** A skipped item never comes back, and the fault may last only a moment. */
function noPicture(image, ui) {
  const { h, gettext } = ui;
  const status = h("p.hint", { role: "status" });
  async function retry() {
    status.textContent = gettext("Trying again…");
    if (await ui.image(image, "", { again: true })) await ui.redraw();
    else status.textContent = gettext("It still would not load.");
  }
  return [
    h("p.lead", {}, gettext("This item's picture would not load.")),
    h("p", {}, gettext("If you skip it, you will not be asked about it again.")),
    h(
      "div.actions",
      {},
      ui.button(gettext("Try again"), retry),
      ui.button(gettext("Skip this item"), () => ui.send({ fault: "media" }), { quiet: true }),
    ),
    h("div.under", {}, status),
  ];
}

function waiting(screen, ui) {
  const { h, gettext } = ui;
  const look = () => ui.send({ next: true });
  if (screen.stage === "waiting") lookAgain(look, screen.look_in_ms, ui);
  const title = screen.failed
    ? gettext("Your next item is delayed")
    : gettext("Nothing to label right now");
  return desk(
    ui,
    ui.heading(title),
    h("p.lead", {}, gettext("This page looks for more by itself.")),
    h("p", {}, gettext("You may close it, and come back later by the same link.")),
    h("p.hint", {}, tally(screen, ui)),
    h(
      "div.actions",
      { inert: screen.stage === "fetching" },
      ui.button(gettext("Look now"), look, { quiet: true }),
    ),
  );
}

/** A hidden tab doesn't look: nobody is there to take an item, and it would only hold one up. */
async function lookAgain(look, milliseconds, { shown, gone }) {
  await shown;
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  const lookIfSeen = () => !gone.aborted && !document.hidden && look();
  document.addEventListener("visibilitychange", lookIfSeen, { signal: gone });
  lookIfSeen();
}

function done(screen, ui) {
  const { h, gettext } = ui;
  function lookOnceMore() {
    isLeaving = true;
    return { next: true };
  }
  if (isLeaving) ui.shown.then(() => ui.send({}));
  return [
    ui.heading(gettext("Your part is done")),
    h("p.lead", {}, gettext("No more labels are needed from you. Thank you.")),
    h("p.hint", {}, tally(screen, ui)),
    ui.form([], isLeaving ? () => ({}) : lookOnceMore),
  ];
}

function fetching(ui) {
  return desk(ui, slowNote(ui));
}

function desk(ui, ...parts) {
  return ui.h("div.desk", {}, parts);
}

function tally({ labelled, passed }, { gettext, formatNumber }) {
  const counts = { labelled: formatNumber(labelled), passed: formatNumber(passed) };
  return passed
    ? gettext("Labelled: {labelled} · Passed on: {passed}", counts)
    : gettext("Labelled: {labelled}", counts);
}

function slowNote({ h, gettext }) {
  return h("p.hint.slow", { "data-focus": true }, gettext("Fetching the next item…"));
}

function keysHint({ h, gettext }) {
  return h("p.hint.keys", {}, gettext("Press a number to choose, and Enter to save."));
}

function guidelines({ html }, ui) {
  const ontoggle = ({ target }) => {
    guidelinesOpen = target.open;
  };
  const summary = ui.h("summary", {}, ui.gettext("Guidelines"));
  return html && ui.h("details", { open: guidelinesOpen, ontoggle }, summary, ui.prose(html));
}
