/** Measure the window for a study's device rules. The server judges, and keeps none of it. */

const rules = document.getElementById("device");

rules.closest("form").addEventListener("formdata", ({ formData }) => {
  formData.set("window_width", innerWidth);
  formData.set("window_height", innerHeight);
  formData.set("touch_points", navigator.maxTouchPoints);
  formData.set("only_touch", matchMedia("(any-pointer: coarse) and (any-hover: none)").matches);
});

function showFit() {
  const fits = innerWidth >= rules.dataset.width && innerHeight >= rules.dataset.height;
  rules.querySelector("#window-fits").hidden = !fits;
  rules.querySelector("#window-small").hidden = fits;
}

if (rules.querySelector("[role=status]")) {
  addEventListener("resize", showFit);
  showFit();
}
