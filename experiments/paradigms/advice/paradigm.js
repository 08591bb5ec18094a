const LONG_QUESTION = 240;
const LONGEST_ANSWER = 200;
const AT_ONCE = ["with_question", "watch", "bound"];

/** The dots are played only once the server knows, so that no reload can show them again. */
let unplayed = null;

export default async function draw(screen, ui) {
  const { h, gettext } = ui;
  const { item, stage } = screen;
  const top = header(screen, ui);
  if (stage === "stimulus") {
    unplayed = { number: screen.number, field: ui.dots(screen.dots) };
    ui.shown.then(() => ui.send({}));
    return [top, unplayed.field.node];
  }
  const field = unplayed?.number === screen.number && unplayed.field;
  unplayed = null;
  if (stage === "break" || stage === "timed_out") return [top, interlude(screen, ui)];
  if (!item) return [ui.heading(gettext("A few questions")), ui.questionForm(screen.questions)];

  const picture = item.image && (await ui.image(item.image, item.image_alt || gettext("Picture")));
  const player = item.clip && (await ui.player(screen));
  if (((item.image && !picture) || (item.clip && !player)) && !isOver(screen)) {
    const apology = item.clip
      ? gettext("This question's recording would not load, so we will skip it.")
      : gettext("This question's picture would not load, so we will skip it.");
    return [top, ui.form([h("p.lead", {}, apology)], () => ({ fault: "media" }))];
  }

  const size = item.question.length > LONG_QUESTION ? ".long" : "";
  const dir = ui.direction(item.question) ?? "ltr"; // a bare sum reads from the left
  const card = screen.advice && ui.adviceCard(screen);
  const question = item.question && h(`p.question${size}`, { dir, translate: "no" }, item.question);
  const explained = screen.explanations && (await ui.explain(screen, { question, picture }));
  if (explained) card.node.append(explained.node);
  const response = h("div", { hidden: Boolean(player) }, RESPONSES[stage](screen, ui));
  player?.played.then(() => response.removeAttribute("hidden"));
  const body = h(
    "div",
    { hidden: Boolean(field) },
    question,
    picture,
    player?.node,
    item.profile && ui.profileTable(item.profile),
    ui.prose(screen.html),
    card ? card.node : screen.flow && adviceSlot(screen, ui),
    response,
  );
  if (screen.advice_is_new && (screen.initial || !AT_ONCE.includes(screen.flow))) {
    card.node.dataset.focus = "";
  }
  unfold(screen, ui, { top, field, body, card, explained, response });
  return [top, field?.node, body];
}

/** Whether the trial has had its last answer. */
function isOver({ stage, moment }) {
  return stage === "feedback" || ["after_answer", "after_feedback"].includes(moment);
}

/** Play the dots, and then reveal the advice at its pace. */
async function unfold({ pace }, ui, { top, field, body, card, explained, response }) {
  const paced = pace
    ? [
        [pace.advice, [...card.answer, explained?.node].filter(Boolean)],
        [pace.confidence, [card.sureness].filter(Boolean)],
        [pace.response, [response]],
      ]
    : [];
  for (const node of paced.flatMap(([, nodes]) => nodes)) node.classList.add("later");
  // The time allowed starts when one can respond, and so does its clock.
  const clock = top.querySelector(".clock");
  if (pace || field) clock?.classList.add("later");
  if (pace) card.node.setAttribute("aria-live", "polite");
  function openResponse() {
    clock?.classList.remove("later");
    if (response.isConnected) ui.restartClock();
  }

  if (!pace) explained?.reveal();

  await ui.shown;
  if (field) {
    field.node.scrollIntoView({ block: "nearest" });
    ui.measure(await field.play());
    field.node.remove();
    body.hidden = false;
    if (!pace) openResponse();
  }
  for (const [seconds, nodes] of paced) {
    setTimeout(() => {
      for (const node of nodes) node.classList.remove("later");
      if (nodes.includes(explained?.node)) explained.reveal();
      if (nodes[0] === response) openResponse();
    }, seconds * 1000);
  }
}

const inPoints = (number, ui) => ui.formatNumber(number, { maximumFractionDigits: 2 });

function header(screen, ui) {
  const { h, gettext } = ui;
  const title = screen.practice
    ? gettext("Practice question {number} of {total}", screen)
    : gettext("Question {number} of {total}", screen);
  const points = inPoints(screen.total_points ?? 0, ui);
  const clock = screen.deadline && ui.countdown(ui.untilWake() - screen.deadline.allowance_ms);
  return h(
    "div.trial-top",
    {},
    h("h1.eyebrow", {}, title),
    "total_points" in screen && h("p.eyebrow", {}, gettext("Points: {points}", { points })),
    clock && h("p.eyebrow.clock", {}, gettext("Time left:"), " ", clock),
  );
}

function interlude({ stage, ready }, ui) {
  const { h, gettext } = ui;
  const message =
    stage === "break"
      ? gettext("Take a short break, and go on when you are ready.")
      : gettext("Time ran out for this question.");
  const said = h("p.lead", { "data-focus": true }, message);
  if (stage === "timed_out" || ready) return ui.form([said], () => ({}));
  return [said, h("p.hint", {}, gettext("You can go on in"), " ", ui.countdown())];
}

/** What stands where the advice will: a promise, a wait, or an offer. */
function adviceSlot(screen, ui) {
  const { h, gettext } = ui;
  const { stage, flow, adviser, offer } = screen;
  const slot = (...parts) => h("div.card.advice.waiting", {}, parts);
  const note = (...parts) => h("p.hint", {}, parts);
  const action = (label, what) => ui.button(label, () => ui.send(what), { quiet: true });
  const record = adviser && ui.adviserRecord(adviser);

  if (stage === "feedback" || stage === "questions") return null;
  if (flow === "bound") {
    const counts = screen.delegated
      ? gettext("As you chose, the answer of {adviser} counts.", { adviser: adviser.name })
      : gettext("As you chose, your own answer counts.");
    return h("p.hint.bound", {}, counts);
  }
  if (stage === "initial") return slot(note(gettext("First give your own answer.")));
  if (stage === "wait") return slot(note(gettext("The advice appears in"), " ", ui.countdown()));
  if (stage === "choose") {
    const buttons = screen.advisers.map((each, place) =>
      action([each.name, h("small", {}, ui.adviserRecord(each))], { adviser: place }),
    );
    const node = slot(note(gettext("Whose advice do you want?")), h("div.actions", {}, buttons));
    node.toggleAttribute("data-focus", Boolean(screen.initial));
    return node;
  }
  const name = { adviser: adviser.name };
  if (flow === "delegation") {
    const label = gettext("Let {adviser} answer", name);
    return slot(action(label, { delegate: true }), record && note(record));
  }
  if (!offer.open) return slot(note(gettext("You have no requests for advice left.")));
  const terms = [
    offer.cost > 0 && gettext("Cost in points: {cost}", { cost: ui.formatNumber(offer.cost) }),
    offer.left !== null && gettext("Requests left: {left}", offer),
    record,
  ].filter(Boolean);
  const ask = action(gettext("Ask {adviser}", name), { request: true });
  return slot(ask, terms.length > 0 && note(terms.join(" · ")));
}

/** The answer that feedback is about. Someone who only watches has no final one. */
function counted({ final, initial, flow }) {
  return flow === "watch" ? initial : final;
}

function options(screen, { h, gettext }) {
  const { item, initial, advice, truth } = screen;
  const final = counted(screen);
  const finalTag = screen.delegated ? screen.adviser.name : gettext("Your answer");
  return item.options.map(({ key, text }) => ({
    key,
    text,
    badge: !item.swatches[key] && key,
    colour: item.swatches[key],
    verbatim: true,
    mark: truth !== undefined && (key === truth ? "right" : key === final?.answer && "wrong"),
    tags: [
      !final && key === initial?.answer && h("span.tag", {}, gettext("Your first answer")),
      key === final?.answer && h("span.tag", {}, finalTag),
      !screen.pace && key === advice?.answer && h("span.tag.from-adviser", {}, screen.adviser.name),
      key === truth && h("span.tag.truth", {}, gettext("Right answer")),
    ].filter(Boolean),
  }));
}

/** The options, to read but not to choose from. */
function lockedOptions(screen, ui) {
  const { item, truth } = screen;
  const final = counted(screen);
  const isColours = Object.keys(item.swatches).length > 0;
  if (item.answer_type !== "choice" || (isColours && !final && !truth)) return null;
  const label = ui.gettext("The options");
  return ui.choices({ label, options: options(screen, ui), chosen: final?.answer, locked: true })
    .node;
}

function answerForm(screen, ui) {
  const { h, gettext } = ui;
  const { item, initial, stage } = screen;
  const title = initial ? gettext("Your final answer") : gettext("Your answer");
  const earlier =
    initial && gettext("(at first: {answer})", { answer: ui.answerText(item, initial.answer) });
  const label = [title, earlier && h("span.hint", { translate: "no" }, ` ${earlier}`)];
  const answer = {
    choice: () => ui.choices({ label: title, options: options(screen, ui) }),
    text: () => ui.text({ label, lines: 1, limit: LONGEST_ANSWER }),
    number: () => ui.number({ label, unit: item.unit }),
  }[item.answer_type]();
  const rating = confidenceField(screen, ui);
  const action = () => ({ answer: answer.value(), ...(rating && { confidence: rating.value() }) });
  const adviceIsNext = stage === "initial" && ["after_answer", "watch"].includes(screen.flow);
  return ui.form(
    [answer, rating],
    action,
    adviceIsNext ? gettext("See the advice") : gettext("Submit"),
  );
}

function confidenceField({ scale, item, tolerance }, ui) {
  const { gettext } = ui;
  if (scale.kind === "none") return null;
  const howSure = gettext("How sure are you of your answer?");
  if (scale.kind === "ordinal") return ui.points({ label: howSure, labels: scale.labels });

  const option = item.options.find(({ key }) => key === scale.option)?.text;
  const howLikely =
    item.answer_type === "number"
      ? gettext("How likely is it that you are within {share} of the truth?", {
          share: ui.percent(tolerance),
        })
      : gettext("How likely is it that your answer is right?");
  const [label, ...ends] = {
    probability: [howLikely, gettext("Surely wrong"), gettext("Surely right")],
    guess_to_certain: [howSure, gettext("Guessing"), gettext("Certain")],
    class_probability: [
      gettext("How likely is it that the answer is “{option}”?", { option }),
      gettext("Surely not"),
      gettext("Surely"),
    ],
  }[scale.kind];
  const format = (value) => ui.percent(value / 100);
  const slider = ui.slider({ label, ends, format, step: scale.step });
  return { ...slider, value: () => slider.value() / 100 };
}

function judgeForm(screen, ui) {
  const { gettext } = ui;
  if (screen.judge.kind === "verdict") {
    const say = (label, right) => ui.button(label, () => ui.send({ right }), { quiet: true });
    return [
      lockedOptions(screen, ui),
      ui.h("p.caption", {}, gettext("Is the advice right?")),
      ui.h("div.actions.pair", {}, say(gettext("Right"), true), say(gettext("Wrong"), false)),
    ];
  }
  const { scale } = screen.judge;
  const hint = scale[0]
    ? gettext("{chance} is a guess, and 100% is certain.", { chance: ui.percent(scale[0]) })
    : gettext("100% is certain.");
  const chance = ui.choices({
    label: [
      gettext("How likely is it that the advice is right?"),
      ui.h("span.hint", {}, ` ${hint}`),
    ],
    options: scale.map((key) => ({ key, text: ui.percent(key) })),
    kind: "grid",
  });
  const action = () => ({ probability: chance.value() });
  return ui.form([lockedOptions(screen, ui), chance], action, gettext("Submit"));
}

/** The answer so far, where no locked options show it. */
function answerSoFar(screen, ui) {
  const given = screen.final ?? screen.initial;
  if (!given || screen.item.answer_type === "choice") return lockedOptions(screen, ui);
  const answer = ui.answerText(screen.item, given.answer);
  return ui.h("p", {}, ui.gettext("Answer given: {answer}.", { answer }));
}

function watch(screen, ui) {
  return ui.form([answerSoFar(screen, ui)], () => ({}));
}

/** They come under the trial as it stands, so the focus goes to them and not to its top. */
function questions(screen, ui) {
  const isNext = screen.moment !== "start" && !screen.advice_is_new;
  const asked = [ui.prose(screen.asking), ui.questionForm(screen.questions)];
  return [answerSoFar(screen, ui), ui.h("div.asked", { "data-focus": isNext }, asked)];
}

/** Each estimate beside the truth. */
function distances(screen, ui) {
  const { h, gettext } = ui;
  const { item, adviser, advice, distance, advice_distance: adviceDistance } = screen;
  const amount = (number) => ui.answerText(item, number);
  const line = (whose, answer, off) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, whose),
      h("td", {}, amount(answer)),
      h("td", {}, off === null ? "" : amount(off)),
    );
  const whose = screen.delegated ? adviser.name : gettext("Your answer");
  const heading = (text) => h("th", { scope: "col" }, text);
  return h(
    "table.distances",
    {},
    h("tr", {}, h("td"), heading(gettext("Answer")), heading(gettext("Off by"))),
    distance !== null && line(whose, counted(screen).answer, distance),
    adviceDistance !== undefined && line(adviser.name, advice.answer, adviceDistance),
    line(gettext("Right answer"), screen.truth, null),
  );
}

function takings({ points, cost }, ui) {
  const { gettext } = ui;
  return [
    points > 0 && gettext("Points earned: {points}.", { points: inPoints(points, ui) }),
    points < 0 && gettext("Points lost: {points}.", { points: inPoints(-points, ui) }),
    cost > 0 && gettext("The advice cost {cost}.", { cost: inPoints(cost, ui) }),
  ].filter(Boolean);
}

function feedback(screen, ui) {
  const { h, gettext } = ui;
  const { item, truth, judgement } = screen;
  if ("distance" in screen) {
    const taken = takings(screen, ui).map((line) => h("p", {}, line));
    const card = h("div.card.verdict", { "data-focus": true }, distances(screen, ui), taken);
    return ui.form([card], () => ({}));
  }
  const final = counted(screen);
  const verdictGiven = typeof judgement === "boolean";
  const good = final ? screen.right : verdictGiven ? judgement === screen.advice_right : null;
  const praise =
    item.answer_type === "number"
      ? [gettext("Not close enough."), gettext("Close enough.")]
      : [gettext("Not right."), gettext("Right.")];
  const judged = [gettext("You judged wrongly."), gettext("You judged rightly.")];
  const answer = (key) => ({ answer: ui.answerText(item, key) });
  const isLettered = item.answer_type === "choice" && !item.swatches[truth];
  const lines = [
    final &&
      item.answer_type !== "choice" &&
      gettext("Answer given: {answer}.", answer(final.answer)),
    truth && gettext("The answer is {answer}.", isLettered ? { answer: truth } : answer(truth)),
    screen.advice_right === true && gettext("The advice was right."),
    screen.advice_right === false && gettext("The advice was wrong."),
    ...takings(screen, ui),
  ];
  const verdict = h(
    `p.card.verdict${good === null ? "" : good ? ".right" : ".wrong"}`,
    { "data-focus": true },
    good !== null && h("b", {}, (final ? praise : judged)[Number(good)], " "),
    lines.filter(Boolean).join(" "),
  );
  return ui.form([lockedOptions(screen, ui), verdict], () => ({}));
}

const RESPONSES = {
  initial: answerForm,
  wait: lockedOptions,
  choose: lockedOptions,
  judge: judgeForm,
  final: answerForm,
  watch,
  questions,
  feedback,
};
