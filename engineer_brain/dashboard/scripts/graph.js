// Pointing at a note in the graph, or tabbing to it, picks out its links.

function pickOut(event) {
  const canvas = document.querySelector(".canvas");
  if (!canvas) return;
  const picked = event.target.closest?.("[data-dot]")?.dataset.dot;
  const near = new Set();
  for (const line of canvas.querySelectorAll("[data-ends]")) {
    const ends = line.dataset.ends.split(" ");
    if (line.classList.toggle("near", ends.includes(picked))) for (const end of ends) near.add(end);
  }
  for (const dot of canvas.querySelectorAll("[data-dot]")) dot.classList.toggle("near", near.has(dot.dataset.dot));
  canvas.classList.toggle("picking", near.size > 0);
}

addEventListener("pointerover", pickOut);
addEventListener("focusin", pickOut);
