// Copies a report in the chosen format, which is remembered. Rich text has a plain twin.

async function copy(contents) {
  try {
    const blobs = contents.map(([type, text]) => [type, new Blob([text], { type })]);
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
    return true;
  } catch {
    // A page that is not served from this machine or over HTTPS has no clipboard object.
    const fill = (event) => {
      for (const [type, text] of contents) event.clipboardData.setData(type, text);
      event.preventDefault();
    };
    addEventListener("copy", fill, { once: true });
    const copied = document.execCommand("copy");
    removeEventListener("copy", fill);
    return copied;
  }
}

on("click", "[data-copy]", async (button) => {
  const [format] = document.getElementById("copy-format").selectedOptions;
  const contents = [["text/plain", format.value]];
  if (format.dataset.html) contents.push(["text/html", format.dataset.html]);
  const label = button.querySelector("span");
  label.dataset.resting ??= label.textContent;
  label.textContent = (await copy(contents)) ? "Copied" : "Not allowed";
  setTimeout(() => (label.textContent = label.dataset.resting), 2000);
});

on("change", "#copy-format", (select) => stored("copy-format", select.selectedOptions[0].text));
addEventListener("partloaded", () => {
  for (const format of document.querySelectorAll("#copy-format option")) {
    if (format.text === stored("copy-format")) format.selected = true;
  }
});
