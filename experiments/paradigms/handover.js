/**
 * The link leads to the run's own `survey` route, which adds the pseudonym and redirects.
 * @param {import("../../static/participant/kit.js").Kit} ui
 */
export default function draw(screen, ui) {
  const { h, gettext } = ui;
  const types = screen.back_by === "code";
  // A survey may refuse to be framed, and leaving the recruiter's own page could lose the task.
  const newTab = types || self !== top;
  const link = h(
    "a.button",
    { href: "survey", target: newTab && "_blank", rel: "noreferrer" },
    gettext("Open the survey"),
  );
  if (newTab && !types) link.addEventListener("click", catchUpOnReturn, { once: true });

  const code = ui.text({ label: gettext("The code from the survey"), lines: 1, limit: 200 });
  return [
    ui.heading(screen.title ?? gettext("The next part is on another site")),
    ui.prose(screen.html),
    h(
      "p",
      {},
      types
        ? gettext("The survey opens in a new tab. At its end you get a code to enter here.")
        : gettext("When you finish the survey, it will bring you back to this study."),
    ),
    h("div.actions", {}, link),
    types &&
      h(
        "div.card",
        {},
        ui.form([code], () => ({ code: code.value() })),
      ),
  ];
}

/** The run goes on in the other tab, so this page may be out of date when it is next seen. */
function catchUpOnReturn() {
  document.addEventListener("visibilitychange", () => document.hidden || location.reload());
}
