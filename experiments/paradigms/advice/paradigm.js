const LONG_QUESTION = 240;

export default async function draw(screen, ui) {
  const { h, gettext } = ui;
  const { item, stage } = screen;
  const title = h(
    "h1.eyebrow",
    {},
    screen.practice
      ? gettext("Practice question {number} of {total}", screen)
      : gettext("Question {number} of {total}", screen),
  );

  const picture = item.image && (await ui.image(item.image, item.image_alt || gettext("Picture")));
  if (item.image && !picture && stage !== "feedback") {
    const apology = gettext("This question's picture would not load, so we will skip it.");
    return [title, ui.form([h("p.lead", {}, apology)], () => ({ fault: "media" }))];
  }

  const size = item.question.length > LONG_QUESTION ? ".long" : "";
  return [
    title,
    item.question && h(`p.question${size}`, { dir: "auto", translate: "no" }, item.question),
    picture,
    screen.adviser && adviceCard(screen, ui),
    stage === "feedback" ? feedback(screen, ui) : response(screen, ui),
  ];
}

function adviceCard({ adviser, advice, item, initial, stage }, { h, gettext, percent }) {
  if (!advice) {
    const promise = gettext("The advice appears here after you answer.");
    return h("div.card.advice.waiting", {}, h("p.hint", {}, promise));
  }
  const option = item.options.find(({ key }) => key === advice.answer);
  const verbatim = { dir: "auto", translate: "no" };
  return h(
    "section.card.advice",
    { "data-focus": Boolean(initial) && stage === "final" },
    h(
      "div",
      {},
      h("p.eyebrow", {}, gettext("{adviser} says", { adviser })),
      h("p.said", verbatim, `${option.key}. ${option.text}`),
    ),
    "confidence" in advice &&
      h(
        "div.sureness",
        {},
        h("p.eyebrow", {}, gettext("Confidence")),
        h("p.said", verbatim, percent(advice.confidence)),
      ),
    advice.explanation && h("p.explanation", verbatim, advice.explanation),
  );
}

function options(screen, { h, gettext }) {
  const { initial, final, advice, truth } = screen;
  return screen.item.options.map(({ key, text }) => ({
    key,
    text,
    badge: key,
    mark: key === truth ? "right" : key === final?.answer && "wrong",
    tags: [
      !final && key === initial?.answer && h("span.tag", {}, gettext("Your first answer")),
      key === final?.answer && h("span.tag", {}, gettext("Your answer")),
      key === advice?.answer && h("span.tag.from-adviser", {}, screen.adviser),
      key === truth && h("span.tag.truth", {}, gettext("Right answer")),
    ].filter(Boolean),
  }));
}

function response(screen, ui) {
  const { gettext } = ui;
  const isFirst = screen.stage === "initial";
  const label = screen.initial ? gettext("Your final answer") : gettext("Your answer");
  const answer = ui.choices({ label, options: options(screen, ui) });
  const rating = confidenceField(screen, ui);
  const action = () => ({ answer: answer.value(), ...(rating && { confidence: rating.value() }) });
  return ui.form([answer, rating], action, isFirst ? gettext("See the advice") : gettext("Submit"));
}

function confidenceField({ scale, item }, ui) {
  const { gettext } = ui;
  if (scale.kind === "none") return null;
  const howSure = gettext("How sure are you of your answer?");
  if (scale.kind === "ordinal") return ui.points({ label: howSure, labels: scale.labels });

  const option = item.options.find(({ key }) => key === scale.option)?.text;
  const [label, ...ends] = {
    probability: [
      gettext("How likely is it that your answer is right?"),
      gettext("Surely wrong"),
      gettext("Surely right"),
    ],
    guess_to_certain: [howSure, gettext("Guessing"), gettext("Certain")],
    class_probability: [
      gettext("How likely is it that the answer is “{option}”?", { option }),
      gettext("Surely not"),
      gettext("Surely"),
    ],
  }[scale.kind];
  const slider = ui.slider({ label, ends, format: (value) => ui.percent(value / 100) });
  return { ...slider, value: () => slider.value() / 100 };
}

function feedback(screen, ui) {
  const { h, gettext } = ui;
  const { final, truth, points } = screen;
  const isRight = final.answer === truth;
  const shown = ui.choices({
    label: gettext("Your answer"),
    options: options(screen, ui),
    chosen: final.answer,
    locked: true,
  });
  const verdict = h(
    `p.card.verdict.${isRight ? "right" : "wrong"}`,
    { "data-focus": true },
    h("b", {}, isRight ? gettext("Right.") : gettext("Not right.")),
    " ",
    gettext("The answer is {key}.", { key: truth }),
    points > 0 && ` ${gettext("Points earned: {points}.", { points: ui.formatNumber(points) })}`,
  );
  return ui.form([shown.node, verdict], () => ({}));
}
