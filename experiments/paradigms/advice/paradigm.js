const LONG_QUESTION = 240;
const LONGEST_ANSWER = 200;
const AT_ONCE = ["with_question", "watch", "bound"];
const WITH_RESPONSE = ".clock, .ai-switch, .dismiss";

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
  const player = item.clip && (await ui.parts.clips.player(screen, ui));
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
  const explained =
    screen.explanations && (await ui.parts.explanations.explain(screen, { question, picture }, ui));
  if (explained) card.node.append(explained.node);
  const showTotal = (after) => top.querySelector(".total")?.replaceWith(total(after, ui));
  const chat = screen.assistant && ui.parts.assistant.chat(screen, ui, showTotal);
  const advice = card ? card.node : screen.flow && adviceSlot(screen, ui);
  const help = screen.offering
    ? onOffer(screen, ui, { top, advice, card, chat, explained })
    : { advice, chat };
  const response = h("div", { hidden: Boolean(player) }, help.chat, RESPONSES[stage](screen, ui));
  player?.played.then(() => response.removeAttribute("hidden"));
  const body = h(
    "div",
    { hidden: Boolean(field) },
    question,
    picture,
    player?.node,
    item.profile && ui.parts.profile.profileTable(item.profile),
    ui.prose(screen.html),
    help.advice,
    response,
  );
  if (screen.advice_is_new && (screen.initial || !AT_ONCE.includes(screen.flow))) {
    card.node.dataset.focus = "";
  }
  unfold(screen, ui, { top, field, body, card, explained, response });
  return [top, field?.node, body];
}

/** In a block where advice may be withheld or turned away: it and the chat, each in its place. */
function onOffer(screen, ui, { top, advice, card, chat, explained }) {
  const { place, onPutAway, dismissButton, aiSwitch } = ui.parts.offering.offering(screen, ui);
  if (aiSwitch) top.append(aiSwitch);
  if (explained) onPutAway.push(explained.conceal);
  if (dismissButton && card) (card.sureness ?? card.node.firstChild).after(dismissButton);
  else if (dismissButton) chat.append(dismissButton);

  const { status } = screen.offering;
  if (status === "offered") return { advice: advice && place(advice), chat: chat && place(chat) };
  return { advice: screen.stage !== "questions" && place() };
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
  // The time allowed starts when one can respond, and so does its clock. Nor can advice be turned
  // away before it has been seen.
  const held = [top, body].flatMap((each) => [...each.querySelectorAll(WITH_RESPONSE)]);
  if (pace || field) for (const node of held) node.classList.add("later");
  if (pace) card.node.setAttribute("aria-live", "polite");
  function openResponse() {
    for (const node of held) node.classList.remove("later");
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

function header(screen, ui) {
  const { h, gettext } = ui;
  const title = screen.practice
    ? gettext("Practice question {number} of {total}", screen)
    : gettext("Question {number} of {total}", screen);
  const clock = screen.deadline && ui.countdown(ui.untilWake() - screen.deadline.allowance_ms);
  return h(
    "div.trial-top",
    {},
    h("h1.eyebrow", {}, title),
    "total_points" in screen && total(screen, ui),
    clock && h("p.eyebrow.clock", {}, gettext("Time left:"), " ", clock),
  );
}

function total(screen, ui) {
  const points = ui.formatNumber(screen.total_points, { maximumFractionDigits: 2 });
  return ui.h("p.eyebrow.total", {}, ui.gettext("Points: {points}", { points }));
}

function interlude({ stage, ready, points }, ui) {
  const { h, gettext } = ui;
  const message =
    stage === "break"
      ? gettext("Take a short break, and go on when you are ready.")
      : gettext("Time ran out for this question.");
  const loss =
    points < 0 && gettext("Points lost: {points}.", { points: ui.formatNumber(-points) });
  const said = h("p.lead", { "data-focus": true }, message, loss && ` ${loss}`);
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

  if (["feedback", "questions", "watch"].includes(stage)) return null;
  if (flow === "bound") {
    const counts = screen.delegated
      ? gettext("As you chose, {adviser}'s answer counts.", { adviser: adviser.name })
      : gettext("As you chose, your own answer counts.");
    return note(counts);
  }
  if (stage === "wait" && screen.playback?.holds_clock) return null;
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

function answerForm(screen, ui) {
  const { h, gettext } = ui;
  const { item, initial, stage } = screen;
  const title = initial ? gettext("Your final answer") : gettext("Your answer");
  const earlier =
    initial && gettext("(at first: {answer})", { answer: ui.answerText(item, initial.answer) });
  const label = [title, earlier && h("span.hint", { translate: "no" }, ` ${earlier}`)];
  const answer = {
    choice: () => ui.choices({ label: title, options: ui.trialOptions(screen) }),
    text: () => ui.text({ label, lines: 1, limit: LONGEST_ANSWER }),
    number: () => ui.number({ label, unit: item.unit }),
  }[item.answer_type]();
  const rating = confidenceField(screen, ui);
  const action = () => ({ answer: answer.value(), ...(rating && { confidence: rating.value() }) });
  const isCertain = stage === "initial" && screen.offering?.status !== "pending";
  const adviceIsNext = isCertain && ["after_answer", "watch"].includes(screen.flow);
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
      ui.lockedOptions(screen),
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
  return ui.form([ui.lockedOptions(screen), chance], action, gettext("Submit"));
}

/** The answer so far, where no locked options show it. */
function answerSoFar(screen, ui) {
  const given = screen.final ?? screen.initial;
  if (!given || screen.item.answer_type === "choice") return ui.lockedOptions(screen);
  const answer = ui.answerText(screen.item, given.answer);
  return ui.h("p", {}, ui.gettext("Answer given: {answer}.", { answer }));
}

function watch(screen, ui) {
  const hint =
    !screen.initial && ui.h("p.hint", {}, ui.gettext("There is nothing to answer here."));
  return ui.form([answerSoFar(screen, ui), hint], () => ({}));
}

/** They come under the trial as it stands, so the focus goes to them and not to its top. */
function questions(screen, ui) {
  const isNext = screen.moment !== "start" && !screen.advice_is_new;
  const asked = [ui.prose(screen.asking), ui.questionForm(screen.questions)];
  return [answerSoFar(screen, ui), ui.h("div.asked", { "data-focus": isNext }, asked)];
}

const RESPONSES = {
  initial: answerForm,
  wait: (screen, ui) => ui.lockedOptions(screen),
  choose: (screen, ui) => ui.lockedOptions(screen),
  judge: judgeForm,
  final: answerForm,
  watch,
  questions,
  feedback: (screen, ui) => ui.form(ui.feedback(screen), () => ({})),
};
