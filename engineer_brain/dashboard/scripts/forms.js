// The page's forms. What was typed stays in its field, from view to view, until it is saved.

const drafts = new Map();
let captures = Promise.resolve();

function toast(html) {
  document.getElementById("toast-body").innerHTML = html;
}

function draftFields(within) {
  return [...(within?.querySelectorAll("[data-draft]") ?? [])];
}

// The view is shown again after a refusal too, since that often means that it is out of date.
async function act(action, fields, button) {
  if (button.getAttribute("aria-disabled")) return;
  button.setAttribute("aria-disabled", "true");
  const { form } = button;
  const sent = new Map(draftFields(form).map((field) => [field.id, field.value]));
  const { ok, html, status } = await ask(`/do/${action}`, fields);
  toast(html);
  if (ok) {
    for (const [id, value] of sent) if (drafts.get(id) === value) drafts.delete(id);
    if (form?.dataset.closes && !drafts.has(form.elements.text.id)) setInAddress({ [form.dataset.closes]: "" });
  }
  if (ok || (form && [400, 409].includes(status))) await Promise.all([showView({ stay: true }), showStamp()]);
  button.removeAttribute("aria-disabled");
}

function setCaptureText(text) {
  drafts.set("capture", text);
  const field = document.getElementById("capture");
  if (field) field.value = text;
}

// The field is emptied at once, so that the next line can be typed. One that could not be saved comes back.
on("submit", "#capture-form", (form, event) => {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(form));
  setCaptureText("");
  captures = captures.then(async () => {
    const { ok, html } = await ask("/do/capture", fields);
    toast(html);
    if (ok) await showView({ stay: true });
    else setCaptureText(`${fields.text} ${drafts.get("capture")}`.trim());
  });
});

// An edit is kept together with the fingerprint of the text that it began from.
on("input", "[data-draft]", (field) => {
  drafts.set(field.id, field.value);
  const seen = field.form?.querySelector(".seen");
  if (seen) drafts.set(seen.id, seen.value);
});
addEventListener("partloaded", () => {
  for (const field of draftFields(document)) field.value = drafts.get(field.id) ?? field.value;
  const seen = document.querySelector(".seen");
  if (seen) seen.form.classList.toggle("outdated", seen.value !== seen.defaultValue);
});
on("click", "[data-cancel]", (link) => draftFields(link.closest("form")).forEach((field) => drafts.delete(field.id)));
addEventListener("beforeunload", (event) => {
  if ([...drafts.keys()].some((id) => /^(text|wording)-/.test(id))) event.preventDefault();
});

// On coming back from another tab or an editor, cards and lines show what is true now.
document.addEventListener("visibilitychange", async () => {
  const shows = document.querySelector("#tab-notes") && !document.querySelector("main :is(textarea, #drawing)");
  if (!document.hidden && shows && (await fetchPart("stamp")).ok) showView({ stay: true });
});

// The second half of a double click would land on the next proposal or line.
on("click", ":is(.decide, .inbox) button", (_, event) => event.detail > 1 && event.preventDefault());
on("submit", "[data-action]", (form, event) => {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(form, event.submitter));
  act(form.dataset.action, fields, event.submitter ?? form.querySelector("button"));
});
on("click", "#refresh", (button) => act("refresh", {}, button));
on("click", "#toast .close", () => toast(""));
addEventListener("hashchange", () => toast(""));
