/** A puzzle's screens: the clues, a row of objects to put in order, and the AI beside them. */

const DRAG_FROM_PX = 6;

/** @param {import("../../../static/participant/kit.js").Kit} ui */
export default function draw(screen, ui) {
  const { h, gettext } = ui;
  if (screen.stage === "stopped") {
    return [
      ui.heading(gettext("Time is up")),
      ui.form(
        [h("p", {}, gettext("This part has ended. Your finished puzzles are saved."))],
        () => ({}),
      ),
    ];
  }
  return h(
    screen.ai ? "div.puzzle.with-ai" : "div.puzzle",
    {},
    h("div.puzzle-top", {}, ui.heading(title(screen, ui)), screen.clock && clock(screen, ui)),
    h(
      "div.puzzle-work",
      {},
      clues(screen, ui),
      (screen.stage === "result" ? result : solving)(screen, ui),
    ),
    screen.ai && assistant(screen, ui),
  );
}

function title({ number, total, practice }, { gettext }) {
  if (practice) return gettext("Practice puzzle {number}", { number });
  return total
    ? gettext("Puzzle {number} of {total}", { number, total })
    : gettext("Puzzle {number}", { number });
}

function clock({ clock: { left_ms, paused, puzzles_owed }, stage }, ui) {
  const { h, gettext } = ui;
  if (paused) return h("p.hint", {}, gettext("The clock is paused"));
  const node = h("p.hint", {}, gettext("Time left"), " ", ui.countdown(left_ms));
  function runOut() {
    if (puzzles_owed > 1 || (puzzles_owed && stage === "result")) {
      node.textContent = gettext("Puzzles still to finish: {count}", { count: puzzles_owed });
    } else node.textContent = gettext("This is the last puzzle");
  }
  if (left_ms) setTimeout(runOut, left_ms);
  else runOut();
  return node;
}

/** An object's letter within a sentence. */
function chip(object, { h }) {
  return h("b.chip", { "data-object": object, translate: "no" }, object);
}

/** Put objects where a translated sentence has `{x}` and `{y}`. */
function sentence(text, [x, y], ui) {
  const objects = { "{x}": x, "{y}": y };
  return text.split(/(\{[xy]\})/).map((part) => (objects[part] ? chip(objects[part], ui) : part));
}

export function describe({ kind, objects, number }, ui) {
  const { gettext } = ui;
  const wording = {
    before: gettext("{x} is somewhere to the left of {y}."),
    directly_before: gettext("{x} is directly to the left of {y}."),
    adjacent: gettext("{x} and {y} are next to each other."),
    between:
      number === 1
        ? gettext("Exactly one object is between {x} and {y}.")
        : gettext("Exactly two objects are between {x} and {y}."),
    end: gettext("{x} is either first or last."),
    not_at: gettext("{x} is not in position {number}.", { number }),
  };
  return sentence(wording[kind], objects, ui);
}

function clues(screen, ui) {
  const { h, gettext } = ui;
  const lines = screen.wanted
    ? [
        gettext("This one is an attention check. Put the objects in this order:"),
        h(
          "span",
          { dir: "ltr" },
          [...screen.wanted].map((object) => [chip(object, ui), " "]),
        ),
      ]
    : screen.clues.map((clue) => describe(clue, ui));
  return h(
    "section.card.clues",
    {},
    h("h2.eyebrow", {}, gettext("Clues")),
    h(
      "ul",
      {},
      lines.map((line) => h("li", { dir: ui.direction(line) }, line)),
    ),
  );
}

function face(object, markers, { h }) {
  return [
    h("span", { translate: "no" }, object),
    h("span.marker", { "data-shape": markers[object], "aria-hidden": "true" }),
  ];
}

function spokenName(object, position, markers, { gettext }) {
  const marker = {
    line: gettext("marked with a line"),
    ring: gettext("marked with a ring"),
    triangle: gettext("marked with a triangle"),
  }[markers[object]];
  const placed = gettext("{object}, position {position}", { object, position });
  return marker ? `${placed}, ${marker}` : placed;
}

/** Left to right in every language, since the clues speak of left. */
function row(tiles, label, { h }) {
  const slot = (tile, index) =>
    h("li", {}, tile, h("span.place", { "aria-hidden": "true" }, index + 1));
  return h("ol.row", { dir: "ltr", "aria-label": label }, tiles.map(slot));
}

function solving(screen, ui) {
  const { h, gettext } = ui;
  const { attempt } = screen;
  let order = screen.order;
  const submit = ui.button("", () => ui.send({ submit: order }));
  function update(changed) {
    order = changed;
    submit.textContent =
      order === attempt?.order ? gettext("Keep this answer") : gettext("Submit this order");
  }
  update(order);
  const feedback =
    attempt &&
    gettext("In the right position: {right} of 6. You can change your answer or keep it.", attempt);
  return [
    board(screen, ui, update),
    attempt
      ? h("p.alert.note", { "data-focus": !screen.ai?.just_asked }, feedback)
      : h(
          "p.hint.note",
          {},
          gettext(
            "To swap two objects, drag one onto the other, or select one and then the other. The arrow keys move an object too.",
          ),
        ),
    h("div.actions", {}, submit),
  ];
}

/** The objects, which swap by a drag, by two taps or by the keys. */
function board({ order: start, markers }, ui, onChange) {
  const { h, gettext } = ui;
  const order = [...start];
  let selected = null;
  const tiles = Object.fromEntries(order.map((object) => [object, makeTile(object)]));
  const list = row(Object.values(tiles), gettext("Your order"), ui);
  const status = h("p.spoken", { role: "status" });

  function select(object) {
    selected = object;
    order.forEach((each, index) => {
      tiles[each].setAttribute("aria-pressed", each === selected);
      tiles[each].setAttribute("aria-label", spokenName(each, index + 1, markers, ui));
    });
  }

  function move(object, to, by) {
    const [from, other] = [order.indexOf(object), order[to]];
    if (!other || other === object) return;
    [order[from], order[to]] = [other, object];
    list.children[from].prepend(tiles[other]);
    list.children[to].prepend(tiles[object]);
    select(null);
    tiles[object].focus({ preventScroll: true });
    status.textContent = gettext("{object} swapped with {other}. The order is {order}.", {
      object,
      other,
      order: order.join(", "),
    });
    ui.record({ move: object, to: to + 1, by });
    onChange(order.join(""));
  }

  function makeTile(object) {
    const tile = h(
      "button.tile",
      { type: "button", "data-object": object },
      face(object, markers, ui),
    );
    const wasDragged = draggable(tile, (to) => move(object, to, "drag"));
    tile.addEventListener("click", (event) => {
      const byKey = event.detail === 0;
      if (!byKey && wasDragged()) return;
      if (selected && selected !== object)
        move(selected, order.indexOf(object), byKey ? "key" : "tap");
      else select(selected ? null : object);
    });
    tile.addEventListener("keydown", (event) => {
      if (event.key === "Escape") select(null);
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step || event.altKey || event.metaKey) return;
      event.preventDefault();
      move(object, order.indexOf(object) + step, "key");
    });
    return tile;
  }

  select(null);
  return [list, status];
}

/**
 * @param {HTMLElement} tile
 * @param {(index: number) => void} drop
 * @returns {() => boolean} whether the last press became a drag, whose click is then no tap
 */
function draggable(tile, drop) {
  let [origin, dragged] = [null, false];
  const slots = () => [...tile.closest(".row").children];

  /** The slot under the pointer, or -1 once that is well clear of the row. */
  function target({ clientX, clientY }) {
    const box = tile.closest(".row").getBoundingClientRect();
    if (clientY < box.top - box.height || clientY > box.bottom + box.height) return -1;
    const index = Math.floor(((clientX - box.left) / box.width) * slots().length);
    return Math.max(0, Math.min(slots().length - 1, index));
  }

  function show(offset, over) {
    tile.style.translate = offset;
    tile.classList.toggle("dragging", Boolean(offset));
    for (const [index, slot] of slots().entries()) slot.classList.toggle("target", index === over);
  }

  tile.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    [origin, dragged] = [event, false];
    tile.setPointerCapture(event.pointerId);
  });
  tile.addEventListener("pointermove", (event) => {
    if (!origin) return;
    const [x, y] = [event.clientX - origin.clientX, event.clientY - origin.clientY];
    dragged ||= Math.hypot(x, y) > DRAG_FROM_PX;
    if (dragged) show(`${x}px ${y}px`, target(event));
  });
  // Otherwise a quick drag counts as a fling, and Chromium spends the next tap on stopping it.
  tile.addEventListener("touchmove", (event) => dragged && event.preventDefault());
  for (const ending of ["pointerup", "pointercancel"]) {
    tile.addEventListener(ending, (event) => {
      if (!origin) return;
      origin = null;
      show("", -1);
      if (dragged && ending === "pointerup") drop(target(event));
    });
  }
  return () => dragged;
}

function result({ attempt, solution, markers, points, practice }, ui) {
  const { h, gettext } = ui;
  const solved = attempt.right === attempt.order.length;
  function fixedRow(order, label) {
    const tiles = [...order].map((object, index) =>
      h(
        "div.tile",
        {
          role: "img",
          "aria-label": spokenName(object, index + 1, markers, ui),
          "data-object": object,
        },
        face(object, markers, ui),
      ),
    );
    return [h("h2.eyebrow", {}, label), row(tiles, label, ui)];
  }
  const verdict = solved
    ? gettext("Solved! All six are in the right position.")
    : gettext("Not solved. In the right position: {right} of 6.", attempt);
  const earned = gettext("Points for this puzzle: {points}", { points: ui.formatNumber(points) });
  return [
    h(
      "div.outcome",
      {},
      h("div", {}, fixedRow(attempt.order, gettext("Your answer"))),
      !solved && solution && h("div", {}, fixedRow(solution, gettext("The solution"))),
    ),
    h(
      `p.card.verdict.${solved ? "right" : "wrong"}`,
      { "data-focus": true },
      h("strong", {}, verdict),
      !practice && [" ", earned],
    ),
    h(
      "div.actions",
      {},
      ui.button(gettext("Continue"), () => ui.send({})),
    ),
  ];
}

function assistant({ ai, stage }, ui) {
  const { h, gettext, formatNumber } = ui;
  const values = { count: ai.objects, cost: formatNumber(ai.cost) };
  const ifSolved = ai.charge === "if_solved";
  const offer = [
    ai.objects === 1
      ? gettext("A request gives the position of one object.")
      : gettext("A request gives the positions of {count} objects.", values),
    ai.cost > 0 &&
      (ifSolved
        ? gettext("It costs {cost} points if you solve the puzzle.", values)
        : gettext("It costs {cost} points.", values)),
  ];
  const ask = ui.button(gettext("Ask the AI"), () => ui.send({ request: true }), { quiet: true });
  ask.disabled = !ai.can_ask;
  const tally = (term, value) => h("div", {}, h("dt", {}, term), h("dd", {}, formatNumber(value)));
  const said = ai.hints.map(({ object, position }) => {
    const line = sentence(gettext("{x} belongs in position {position}.", { position }), object, ui);
    return h("li", { dir: ui.direction(line) }, line);
  });
  return h(
    "section.card.assistant",
    {},
    h("h2.eyebrow", {}, gettext("AI assistant")),
    h("p.hint", {}, offer.filter(Boolean).join(" ")),
    stage === "solving" && ask,
    // The focus comes here and not back to the button, where a held key would buy another.
    said.length > 0 && h("ul", { "data-focus": ai.just_asked }, said),
    h(
      "dl",
      {},
      tally(gettext("Requests on this puzzle"), ai.requests),
      ai.cost > 0 &&
        tally(ifSolved ? gettext("Cost if solved") : gettext("Points deducted"), ai.total_cost),
    ),
  );
}
