// The drawer that shows the evidence for a claim. It takes an entry in the history, so that Back closes it.

on("click", "[data-evidence]", async (button) => {
  const [drawer, body] = [document.getElementById("evidence"), document.getElementById("evidence-body")];
  const wantsMore = drawer.contains(button);
  const listed = body.querySelectorAll(".commits li").length;
  if (!wantsMore) {
    body.replaceChildren();
    drawer.showModal();
    history.pushState({ evidence: true }, "");
  }
  if (!(await load(body, button.dataset.evidence, { keep: wantsMore })) || !wantsMore) return;
  const next = body.querySelectorAll(".commits li")[listed];
  next?.setAttribute("tabindex", "-1");
  next?.focus();
});

on("click", "#evidence", (drawer, event) => {
  if (event.target === drawer || event.target.closest(".close")) drawer.close();
});

addEventListener("popstate", () => document.getElementById("evidence").close());
addEventListener("close", (event) => event.target.id === "evidence" && history.state?.evidence && history.back(), true);
