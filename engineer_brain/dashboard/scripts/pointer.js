// The figure behind whatever part of a chart is pointed at.

function showTip(event) {
  const [tip, source] = [document.getElementById("tip"), event.target.closest?.("[data-tip]")];
  if (!tip) return;
  tip.hidden = !source;
  if (!source) return;
  (source.closest("dialog") ?? document.body).append(tip);
  tip.textContent = source.dataset.tip;
  const box = source.getBoundingClientRect();
  const left = box.left + box.width / 2 - tip.offsetWidth / 2;
  tip.style.left = `${Math.max(8, Math.min(left, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.max(8, box.top - tip.offsetHeight - 6)}px`;
}

for (const type of ["pointerover", "focusin", "hashchange"]) addEventListener(type, showTip);
addEventListener("scroll", showTip, true);
addEventListener("keydown", (event) => event.key === "Escape" && showTip({ target: document }));
