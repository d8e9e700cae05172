// Capture, approve, reject and refresh. What was typed stays in its field, from view to view, until it is saved.

const drafts = new Map();

function toast(html) {
  document.getElementById("toast-body").innerHTML = html;
}

async function act(action, fields, button) {
  if (button.getAttribute("aria-disabled")) return;
  button.setAttribute("aria-disabled", "true");
  const { ok, html } = await ask(`/do/${action}`, fields);
  toast(html);
  if (ok) {
    const field = button.form?.querySelector("[data-draft]");
    if (field && field.value === fields[field.name]) drafts.delete(field.id);
    await Promise.all([showView({ stay: true }), showStamp()]);
  }
  button.removeAttribute("aria-disabled");
}

on("input", "[data-draft]", (field) => drafts.set(field.id, field.value));
addEventListener("partloaded", () => {
  for (const field of document.querySelectorAll("[data-draft]")) field.value ||= drafts.get(field.id) ?? "";
});

// The second half of a double click would land on the next proposal.
on("click", ".decide button", (_, event) => event.detail > 1 && event.preventDefault());
on("submit", "[data-action]", (form, event) => {
  event.preventDefault();
  act(form.dataset.action, Object.fromEntries(new FormData(form)), form.querySelector("button"));
});
on("click", "#refresh", (button) => act("refresh", {}, button));
on("click", "#toast .close", () => toast(""));
addEventListener("hashchange", () => toast(""));
