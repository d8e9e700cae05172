// The drawer that shows the evidence for a claim.

on("click", "[data-evidence]", async (button) => {
  const [drawer, body] = [document.getElementById("evidence"), document.getElementById("evidence-body")];
  const wantsMore = drawer.contains(button);
  const listed = body.querySelectorAll(".commits li").length;
  if (!wantsMore) {
    body.replaceChildren();
    drawer.showModal();
  }
  if (!(await load(body, button.dataset.evidence, { keep: wantsMore })) || !wantsMore) return;
  const next = body.querySelectorAll(".commits li")[listed];
  next?.setAttribute("tabindex", "-1");
  next?.focus();
});

on("click", "#evidence", (drawer, event) => {
  if (event.target === drawer || event.target.closest(".close")) drawer.close();
});
