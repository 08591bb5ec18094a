/** Number the lines of a study file, since every problem is reported by its line. */

for (const box of document.querySelectorAll(".study-form textarea")) {
  const frame = Object.assign(document.createElement("div"), { className: "numbered" });
  const numbers = Object.assign(document.createElement("pre"), { ariaHidden: "true" });
  box.replaceWith(frame);
  frame.append(box, numbers);

  function update() {
    const lines = box.value.split("\n");
    numbers.textContent = lines.map((_, place) => place + 1).join("\n");
    numbers.style.translate = `${-box.scrollLeft}px ${-box.scrollTop}px`;
  }
  box.addEventListener("input", update);
  box.addEventListener("scroll", update);
  update();
}
