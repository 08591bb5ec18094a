/** The last screen. The server sends it only once it holds every response. */

/**
 * @param {{status: string, code?: string, return_url?: string, bonus?: object}} screen
 * @param {import("./kit.js").Kit} ui
 */
export default function draw(screen, ui) {
  const { h, gettext } = ui;
  const [title, message] = {
    completed: [gettext("Thank you!"), gettext("You have finished, and your answers are saved.")],
    declined: [
      gettext("You chose not to take part"),
      gettext("No answers were stored. If a recruiting site sent you, return the study there."),
    ],
    screened_out: [
      gettext("The study ends here"),
      gettext("Thank you for your time. Your answers mean that we can't take you further."),
    ],
  }[screen.status];

  return [
    screen.status === "completed" && h("div.done", { "aria-hidden": "true" }),
    ui.heading(title),
    h("p.lead", {}, message),
    screen.bonus && h("p", {}, gettext("Your bonus is {sum}.", { sum: money(screen.bonus, ui) })),
    screen.code && codeCard(screen.code, ui),
    screen.return_url
      ? h(
          "div.actions",
          {},
          h("a.button", { href: screen.return_url, target: "_top" }, gettext("Submit and return")),
        )
      : h("p.hint", {}, gettext("You can close this page when you are ready.")),
  ];
}

function money({ cents, currency }, ui) {
  const options = { style: "currency", currency };
  const digits = new Intl.NumberFormat("en", options).resolvedOptions().maximumFractionDigits;
  return ui.formatNumber(cents / 10 ** digits, options);
}

function codeCard(code, { h, gettext, button }) {
  const shown = h("p.code", { translate: "no" }, code);
  const result = h("span.hint", { role: "status" });
  async function copy() {
    getSelection().selectAllChildren(shown);
    try {
      await navigator.clipboard.writeText(code);
      result.textContent = gettext("Copied.");
    } catch {
      result.textContent = gettext("The code is selected. Please copy it yourself.");
    }
  }
  return h(
    "div.card",
    {},
    h("p.eyebrow", {}, gettext("Your completion code")),
    shown,
    h("div.actions", {}, button(gettext("Copy the code"), copy, { quiet: true }), result),
  );
}
