// A copy button names the control whose value it copies.

async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is not served from this machine or over HTTPS has no clipboard object.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    addEventListener("copy", fill, { once: true });
    const copied = document.execCommand("copy");
    removeEventListener("copy", fill);
    return copied;
  }
}

on("click", "[data-copy]", async (button) => {
  const label = button.querySelector("span");
  label.dataset.resting ??= label.textContent;
  label.textContent = (await copyText(document.getElementById(button.dataset.copy).value)) ? "Copied" : "Not allowed";
  setTimeout(() => (label.textContent = label.dataset.resting), 2000);
});
