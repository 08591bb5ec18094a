export default function draw(screen, ui) {
  const { h, gettext } = ui;
  const fields = screen.questions.map(({ text, options, given, wrong, hint }) => {
    const note = wrong && h("span.error", {}, "\n", gettext("Not right."), hint && ` ${hint}`);
    return ui.choices({ label: [text, note], options, chosen: wrong ? null : given });
  });
  const left = screen.attempts - screen.attempt + 1;
  const tries = gettext("Tries left: {left}.", { left });
  return [
    ui.heading(screen.title ?? gettext("Check your understanding")),
    screen.html && h("div.card", {}, ui.prose(screen.html)),
    screen.attempt > 1
      ? h("p.alert", { "data-focus": true }, gettext("Some answers were not right."), " ", tries)
      : h("p.hint", {}, tries),
    ui.form(fields, () => ({ answers: fields.map((field) => field.value()) })),
  ];
}
