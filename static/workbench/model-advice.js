/** Keeps the estimate of calls in step with what is ticked. */
const total = document.getElementById("calls");

total?.closest("form").addEventListener("change", ({ currentTarget: form }) => {
  const ticked = [...form.querySelectorAll("[data-calls]:checked")];
  const further = ticked.reduce((sum, box) => sum + Number(box.dataset.calls), 0);
  total.textContent = (Number(total.dataset.answers) + further).toLocaleString("en");
});
