export default function draw(screen, ui) {
  return [
    ui.heading(screen.title ?? ui.gettext("A few questions")),
    ui.prose(screen.html),
    ui.questionForm(screen.questions),
  ];
}
