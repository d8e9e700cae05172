// Searches while the user types, and keeps the query in the address.

const TYPING_PAUSE_MS = 250;
let searchTimer;

on("input", "#search", (field) => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(() => {
    if (!field.isConnected) return;
    const query = new URLSearchParams(currentRoute().split("?")[1]);
    if (field.value) query.set("q", field.value);
    else query.delete("q");
    history.replaceState(null, "", `#/notes?${query}`.replace(/\?$/, ""));
    load(document.getElementById("results"), `results?${query}`, { keep: true });
  }, TYPING_PAUSE_MS);
});

addEventListener("keydown", (event) => {
  const field = document.getElementById("search");
  if (!field || event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, select")) return;
  event.preventDefault();
  field.select();
});
