"""What the verbs that write assistants' files share: their report."""

from engineer_brain.operations.run import Run


def report(run: Run, name: str, result: object, **values: object) -> str:
    text = run.templates.render(f"assistant/{name}.txt.j2", result=result, **values)
    return "".join(char if char.isprintable() or char in "\t\n" else " " for char in text)
