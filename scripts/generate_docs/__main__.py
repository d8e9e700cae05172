from . import DOCS, generated

for path, text in generated().items():
    if path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8", newline="\n")
        print(f"Renewed {path.relative_to(DOCS.parent)}")
