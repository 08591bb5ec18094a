export default function draw(screen, ui) {
  const { h, gettext } = ui;
  return [
    ui.heading(screen.title ?? gettext("Take a short break")),
    ui.prose(screen.html),
    screen.ready
      ? ui.form([h("p.hint", {}, gettext("Go on when you are ready."))], () => ({}))
      : h("p.hint", {}, gettext("You can go on in"), " ", ui.countdown()),
  ];
}
