export default function draw(screen, ui) {
  const { gettext } = ui;
  return [
    ui.heading(screen.title ?? gettext("Consent to take part")),
    ui.prose(screen.html),
    ui.h(
      "div.actions",
      {},
      ui.button(gettext("I agree"), () => ui.send({ agree: true })),
      ui.button(gettext("I do not agree"), () => ui.send({ agree: false }), { quiet: true }),
    ),
  ];
}
