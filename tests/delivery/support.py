"""Drives the delivery engine with a hand-made digest, so that no test here waits for a scan."""

from engineer_brain.core.digest import Digest, DigestLine
from engineer_brain.delivery.ledger import Install
from engineer_brain.operations.deliver import deliver, withdraw
from engineer_brain.operations.run import begin

SIX = "aider,claude,continue,copilot,cursor,windsurf"


def digest(*texts):
    lines = [DigestLine("Work", text, rank) for rank, text in enumerate(texts or ["ledger: main repository"])]
    return Digest("Sam Sample", "2026-06-17", tuple(lines))


def installs(names):
    return [Install(name) for name in names.split(",") if name]


def put(folder, names="", *texts, dry_run=False):
    """Install `names`, and refresh what is installed already."""
    return deliver(begin(folder), digest(*texts), installs(names), dry_run=dry_run)[0]


def take(folder, names, dry_run=False):
    return withdraw(begin(folder), installs(names), dry_run=dry_run)


def tree(folder):
    """Every file, link and folder but our own folder."""
    return {
        path.relative_to(folder).as_posix(): path.readlink()
        if path.is_symlink()
        else path.is_dir() or path.read_bytes()
        for path in folder.rglob("*")
        if ".engineer-brain" not in path.parts
    }


def said(delivery):
    return "\n".join(f"{notice.message} {notice.fix}" for notice in delivery.warnings)
