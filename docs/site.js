// The search reads a leading dash as "without", so an option such as --dry-run would find nothing.
const field = document.querySelector(".md-search__input");
field.addEventListener("input", () => {
  const words = field.value.replace(/(^|\s)--(?=\w)/g, "$1");
  if (words !== field.value) field.value = words;
});
