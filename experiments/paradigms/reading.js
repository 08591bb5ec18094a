export default function draw(screen, ui) {
  const { gettext } = ui;
  const usualTitle =
    screen.type === "debrief" ? gettext("About this study") : gettext("Instructions");
  return [ui.heading(screen.title ?? usualTitle), ui.form([ui.prose(screen.html)], () => ({}))];
}
