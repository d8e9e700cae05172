// Searches while the user types, and keeps the search and the list's length in the address, from note to note.

const TYPING_PAUSE_MS = 250;
let searchTimer;

on("input", "#search", (field) => {
  clearTimeout(searchTimer);
  setInAddress({ q: field.value, tag: "", limit: "", start: "" });
  searchTimer = setTimeout(() => {
    if (!field.isConnected) return;
    const { fills } = field.dataset;
    const part = fills === "drawing" ? "graph?drawing=1&" : "results?";
    load(document.getElementById(fills), part + currentQuery(), { keep: true });
  }, TYPING_PAUSE_MS);
});

on("click", ".way-on", async (button) => {
  setInAddress({ [button.name]: button.value });
  if (button.name !== "limit") return showView({ stay: true });
  const results = document.getElementById("results");
  const { scrollTop, children } = results.querySelector(".entries");
  const firstNew = children.length - 1;
  await load(results, `results?${currentQuery()}`, { keep: true });
  const entries = results.querySelector(".entries");
  entries?.scrollTo(0, scrollTop);
  entries?.children[firstNew]?.querySelector("a")?.focus({ preventScroll: true });
});

on("click", ".library a[href^='#/notes']:not([data-unfiltered])", (link, event) => {
  const query = new URLSearchParams(link.hash.split("?")[1]);
  const text = link.closest("[data-note]");
  const isWithin = text?.dataset.note === query.get("note") && query.has("at") && !link.matches(".embed > small > a");
  if (isWithin && showAnchor(text, query.get("at"))) return event.preventDefault();
  if (query.has("tag") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  for (const [name, value] of currentQuery()) if (["q", "tag", "limit"].includes(name)) query.set(name, value);
  event.preventDefault();
  location.hash = `#/notes?${query}`.replace(/\?$/, "");
});

addEventListener("keydown", (event) => {
  const field = document.getElementById("search");
  if (!field || event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, select, textarea")) return;
  event.preventDefault();
  field.select();
});
