"""What the two formats have in common."""

import json

Keys = tuple[str, ...]


def newline_of(text: str) -> str:
    first = text.find("\n")
    return "\r\n" if first > 0 and text[first - 1] == "\r" else "\n"


def problem_at(text: str, offset: int, problem: str) -> ValueError:
    line = text.count("\n", 0, offset) + 1
    return ValueError(f"line {line}: {problem}")


def no_table(text: str, offset: int, path: Keys) -> ValueError:
    return problem_at(text, offset, f"'{'.'.join(path)}' is not a table" if path else "the file is not a table")


def same(one: object, other: object) -> bool:
    """Unlike `==`, tells `true` from 1."""
    return json.dumps(one, sort_keys=True, default=repr) == json.dumps(other, sort_keys=True, default=repr)
