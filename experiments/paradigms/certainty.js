export default function draw(screen, ui) {
  const { h, gettext } = ui;
  const cards = screen.texts.map(({ key, text }) =>
    h(
      "div.card",
      {},
      h("h2.eyebrow", {}, gettext("Text {letter}", { letter: key })),
      h("p", { dir: ui.direction(text), translate: "no" }, text),
    ),
  );
  const answer = ui.choices({
    label: gettext("Which text sounds more certain?"),
    kind: "points",
    options: [
      { key: "clearly_a", text: gettext("Clearly A") },
      { key: "slightly_a", text: gettext("Slightly A") },
      { key: "same", text: gettext("No clear difference") },
      { key: "slightly_b", text: gettext("Slightly B") },
      { key: "clearly_b", text: gettext("Clearly B") },
    ],
  });
  return [
    h("h1.eyebrow", {}, gettext("Question {number} of {total}", screen)),
    h("div.text-pair", {}, cards),
    ui.form([answer], () => ({ answer: answer.value() })),
  ];
}
