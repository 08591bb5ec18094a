/** Sending one of a page's forms reloads it, which would lose what is typed in the others. */

const key = (box) => `draft:${location.pathname}#${box.id}`;
const boxes = [...document.querySelectorAll("form textarea[id]")];

for (const box of boxes) {
  box.value ||= sessionStorage.getItem(key(box)) ?? "";
  sessionStorage.removeItem(key(box));
}

addEventListener("submit", ({ target }) => {
  for (const box of boxes) {
    if (box.form !== target && box.value) sessionStorage.setItem(key(box), box.value);
  }
});
