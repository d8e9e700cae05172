"""With a prompt: the notes that it clearly names."""

from engineer_brain.core.workspace import Workspace
from engineer_brain.hooks.context import Context, without_hook_context
from engineer_brain.hooks.name_table import read_name_table
from engineer_brain.notes.names import named_notes

MOST_NOTES = 3


def add_named_notes(context: Context, workspace: Workspace, prompt: str) -> None:
    prompt = without_hook_context(prompt)
    if not prompt.strip():
        return
    table = read_name_table(workspace)
    if paths := named_notes(prompt, table):
        from engineer_brain.hooks.note_lines import add_notes

        add_notes(context, workspace, table, paths, MOST_NOTES)
