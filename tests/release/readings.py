"""What the commands read in the stored samples. A later release must read the same values from the same files."""

from tests.release.running import document, leaves

_NOTE = "note.id note.title note.kind note.status note.tags note.aliases note.source note.created note.body"
_FACTS = "note.facts[].name note.facts[].value note.facts[].status"
_MEMORY = "id text kind source_ref revision author"


def _each(path, keys):
    return " ".join(f"{path}.{key}" for key in keys.split())


# A command -> the key paths whose values come from the files, and not from our wording or the date.
LOCAL = {
    "history --all --limit 1000": "total " + _each("versions[]", "id time file by_user note"),
    "notes list": "total retired " + _each("notes[]", "path id title kind status date tags"),
    "notes show OMS": f"{_NOTE} {_FACTS}",
    "notes show Retries": _NOTE,
    "notes show Robin": _NOTE,
    "notes show Habit": _NOTE,
    "notes lineage retries": _each("steps[]", "version path changes[].before changes[].after"),
    "notes inbox": _each("lines[]", "kind text date ticked"),
    "review list --all": "pending decided " + _each("proposals[]", "id kind target text why source status reason"),
    "library list": _each("items[]", "kind name description"),
    "context": "name updated",
    "notes show Freeze": f"{_NOTE} note.until",
    "notes show Tabs": _NOTE,
    "notes transcript 'Sample planning'": "lines[]",
    "mount list": "mounts[].name",
    "token list": _each("tokens[]", "name scopes[]"),
    "schedule list": _each("jobs[]", "job at days[]"),
    "login": _each("services[]", "address account"),
    "team-brain teams": _each("teams[]", "label team name"),
    "team-brain queue": _each("items[]", "id key text"),
    "team-brain recall PAY-7 --offline": _each("results[]", "id text kind source_ref author"),
}
SERVED = {
    "team-brain members": _each("members[]", "id name role"),
    "team-brain history 1": _each("revisions[].memory", _MEMORY),
    "team-brain history 4": _each("revisions[].memory", _MEMORY),
}


def read(questions):
    answers = {}
    for line, paths in questions.items():
        found = list(leaves(document(line)))
        answers[line] = {path: [v for at, v in found if at == path and v is not None] for path in paths.split()}
        assert any(answers[line].values()), f"`{line}` has none of {paths}."
    return answers
