// An export holds its parts: the overview in place, and the others as templates.

let embedded = null;

async function fetchPart(name) {
  embedded ??= new Map([
    ["overview", document.getElementById("view").innerHTML],
    ...Array.from(document.querySelectorAll("[data-part]"), (part) => [part.dataset.part, part.innerHTML]),
  ]);
  if (embedded.has(name)) return { ok: true, html: embedded.get(name) };
  return failure("That is not part of this export.", "Choose a view from the menu.");
}
