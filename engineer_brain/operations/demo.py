"""`demo`: the real pipeline, run on sample repositories."""

import os
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from engineer_brain.brain.first_files import first_config
from engineer_brain.brain.outline import EXPERTISE, Outline
from engineer_brain.core.clock import parse_moment
from engineer_brain.core.errors import Notice
from engineer_brain.core.progress import Progress, no_progress
from engineer_brain.core.storage.files import remove_file, write_bytes
from engineer_brain.core.templates import Templates
from engineer_brain.core.workspace import Workspace, user_cache_folder
from engineer_brain.delivery.ledger import Install
from engineer_brain.demo.folder import claim_folder, rebuild_samples
from engineer_brain.demo.history import ME, PEOPLE, load_histories
from engineer_brain.operations.deliver import deliver
from engineer_brain.operations.quarterly import quarterly
from engineer_brain.operations.run import begin
from engineer_brain.operations.sync import sync
from engineer_brain.operations.update import update
from engineer_brain.reports.review.record import Highlight
from engineer_brain.reports.standup.layout import render

PLATFORM = "claude"
SHOWN_PER_LEVEL = 2
SHOWN_HIGHLIGHTS = 3


@dataclass(frozen=True)
class Demo:
    workspace: str
    person: str
    repositories: list[str]
    commits: int
    brain: str
    """The path of BRAIN.md."""
    summary: list[str]
    """The paragraphs that open it."""
    expertise: dict[str, list[str]]
    """The first entries under each level of its Expertise Map."""
    standup: str
    highlights: list[Highlight]
    """The first of those in the review of the last 90 days."""
    warnings: list[Notice]


def default_folder() -> Path:
    """Return where the demo goes by default. The current folder is often in a workspace whose scans would find it."""
    return user_cache_folder() / "demo"


def demo(
    folder: str | os.PathLike[str] | None = None,
    *,
    as_of: str | date | None = None,
    progress: Progress = no_progress,
    semantic: bool = True,
) -> Demo:
    """Build the sample repositories in `folder`, then run `update`, `install`, `sync` and `quarterly` on them.

    The demo's settings ask no service, so that none of the user's own work joins the samples.
    """
    moment = parse_moment(as_of)
    histories = load_histories()
    root = Path(os.path.realpath(os.path.expanduser(folder or default_folder())))  # noqa: PTH111 - never raises
    name, address = PEOPLE[ME]
    claim_folder(root)
    workspace = Workspace(root)
    workspace.folder.mkdir(exist_ok=True)  # unannounced, since the result says where the demo is
    with workspace.lock():
        sample_warnings = rebuild_samples(root, workspace.cache / "demo", histories, moment.date(), progress)
        remove_file(workspace.evidence)  # or the samples' earlier histories would count too
        # An identity in the repositories' own configuration would make Sam the user in any workspace around them.
        if not workspace.config.exists():
            config = first_config(Templates(), (address,), services=False, semantic=semantic)
            write_bytes(workspace.config, config.encode())
    run = begin(root, authors=[address], as_of=moment, progress=progress)
    updated = update(run)
    # As `install` does, but without making this the remembered workspace.
    installed, _ = deliver(run, updated.text, [Install(PLATFORM)], dry_run=False)
    standup = sync(run)
    review = quarterly(run)
    profile = Outline(updated.text)
    return Demo(
        workspace=str(root),
        person=name,
        repositories=[history.name for history in histories],
        commits=updated.commits,
        brain=updated.file,
        summary=[entry.text for entry in profile.in_block("summary")],
        expertise=_top_expertise(profile),
        standup=render(standup, run.templates, "markdown").strip(),
        highlights=review.highlights[:SHOWN_HIGHLIGHTS],
        warnings=list(dict.fromkeys([*sample_warnings, *updated.warnings, *installed.warnings, *standup.warnings])),
    )


def _top_expertise(profile: Outline) -> dict[str, list[str]]:
    """Return the first few entries under each level of the Expertise Map."""
    levels: dict[str, list[str]] = {}
    for entry in profile.under(EXPERTISE):
        if entry.kind != "item":
            continue
        shown = levels.setdefault(entry.headings[-1], [])
        if len(shown) < SHOWN_PER_LEVEL:
            shown.append(entry.text)
    return levels
