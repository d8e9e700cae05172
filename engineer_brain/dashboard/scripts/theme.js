// Light or dark: the system's choice, until the user picks the other.

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

// Storage may be forbidden, as it is for some local files.
function stored(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else if (value) localStorage.setItem(key, value);
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

function isDark() {
  const chosen = document.documentElement.dataset.theme;
  return chosen ? chosen === "dark" : systemIsDark.matches;
}

function showTheme(theme) {
  document.documentElement.dataset.theme = theme ?? "";
  document.getElementById("theme")?.setAttribute("aria-pressed", isDark());
}

showTheme(stored("theme"));

addEventListener("DOMContentLoaded", () => {
  const restate = () => showTheme(document.documentElement.dataset.theme);
  restate();
  systemIsDark.addEventListener("change", restate);
  document.getElementById("theme").addEventListener("click", () => {
    const theme = isDark() !== systemIsDark.matches ? null : isDark() ? "light" : "dark";
    stored("theme", theme);
    showTheme(theme);
  });
});
