/**
 * Fit django-unfold to Alpine's CSP build, which needs no `eval`. That build's expressions can't
 * reach globals or hold statements, so the few of unfold's that do are reworded as they are read.
 */

const REWORDED = [
  [/^sidebarDesktopOpen = !sidebarDesktopOpen;.*/s, "toggleSidebar()"],
  [/^activeTab && .*window\.location.*/s, "formAddress()"],
  [/^if \((.*?)\) (selectItem\(.*\))$/, "($1) ? $2 : null"],
  // As text, it would be set as a style attribute, which the policy forbids.
  [/^'width: ' \+ (changeListWidth \+ 'px')$/, "{ width: $1 }"],
];

/** The state of <body>, under the names that unfold's templates use. */
function frame() {
  return {
    activeTab: window.getCurrentTab() ?? document.body.dataset.tab,
    sidebarMobileOpen: false,
    sidebarDesktopOpen: localStorage.getItem("sidebarDesktopOpen") !== "0",
    toggleSidebar() {
      this.sidebarDesktopOpen = !this.sidebarDesktopOpen;
      localStorage.setItem("sidebarDesktopOpen", Number(this.sidebarDesktopOpen));
    },
    formAddress() {
      const tab = this.activeTab && this.activeTab !== "general" ? `#${this.activeTab}` : "";
      return location.pathname + location.search + tab;
    },
  };
}

function reword({ name, value }) {
  const rule = name.startsWith("x-") && REWORDED.find(([pattern]) => pattern.test(value));
  return { name, value: rule ? value.replace(...rule) : value };
}

document.addEventListener("alpine:init", () => {
  const { Alpine, theme, searchCommand, searchDropdown, searchForm } = window;
  const components = { frame, theme, searchCommand, searchDropdown, searchForm };
  for (const [name, component] of Object.entries(components)) Alpine.data(name, component);
  Alpine.mapAttributes(reword);
});
