"""The questions that `install` asks on a terminal. There are three at most, however much there is to offer."""

from dataclasses import replace

import typer

from engineer_brain.cli.framework.output import Output, print_warning
from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.delivery.hooks import HOOK_FORMATS
from engineer_brain.operations import offers
from engineer_brain.operations.install import InstallResult, WiderScope, install
from engineer_brain.operations.platforms import render_report
from engineer_brain.operations.run import Run
from engineer_brain.operations.schedule.manage import add_job


def follow_up(run: Run, result: InstallResult) -> None:
    """Offer wider scopes and hooks in one question, then `read_files`, then a scheduled refresh."""
    names = [assistant.name for assistant in result.assistants]
    without_hooks = offers.hooks_to_offer(run.workspace, names)
    wider_scopes, wants_hooks = _ask_about_reach(run, result, without_hooks)
    reads_files = offers.should_offer_read_files(run) and _ask_about_files(run)
    if reads_files:
        run = replace(run, settings=offers.allow_reading_files(run))
        print(f"Set read_files in {run.workspace.config}.")

    shown = set(result.warnings)
    new_hooks = without_hooks if wants_hooks else []
    hooked = {*new_hooks, *(hooks.name for hooks in result.hooks)}
    for wider in wider_scopes:
        _install(run, wider.platforms, wider.scope, shown, hooks=not hooked.isdisjoint(wider.platforms))
        if wider.scope == "user":  # those hooks run in the workspace too
            new_hooks = [name for name in new_hooks if name not in wider.platforms]
    if new_hooks:
        _install(run, new_hooks, result.scope, shown, hooks=True)
    elif reads_files and not wider_scopes:
        _install(run, names, result.scope, shown, hooks=False)
    if offers.should_offer_refresh(run.workspace):
        _offer_refresh(run)


def _offer_refresh(run: Run) -> None:
    """Schedule `update` if the user wants it. The install has succeeded, so a scheduler's refusal is only a warning."""
    [answer] = _ask_together([render_report(run, "offer-refresh", None)])
    offers.settle_offer(run.workspace, "refresh")
    if not answer:
        print("To do it later: engineer-brain schedule add update")
        return
    try:
        Output().render(run.templates, "schedules.txt.j2", add_job(run, "update"))
    except BrainError as error:
        print_warning(Notice("schedule", error.message, "Mend that, then run `engineer-brain schedule add update`."))


def _ask_about_reach(run: Run, result: InstallResult, without_hooks: list[str]) -> tuple[list[WiderScope], bool]:
    """Return the wider scopes that the user accepts, and whether they accept hooks."""
    questions = [render_report(run, "offer", wider) for wider in result.wider]
    if without_hooks:
        titles = [assistant.title for assistant in result.assistants if assistant.name in without_hooks]
        in_repos = result.scope == "workspace" and any(HOOK_FORMATS[name].follows_into_repos for name in without_hooks)
        questions.append(render_report(run, "offer-hooks", titles, in_repos=in_repos))
    answers = _ask_together(questions)

    accepted = []
    for wider, answer in zip(result.wider, answers, strict=False):
        if answer:
            accepted.append(wider)
        else:
            print(f"To do it later: {wider.command}")
    wants_hooks = bool(without_hooks) and answers[-1]
    if without_hooks and not wants_hooks:
        offers.settle_offer(run.workspace, "hooks")
        print("To add hooks later, run this install again with --hooks.")
    return accepted, wants_hooks


def _ask_about_files(run: Run) -> bool:
    [answer] = _ask_together([render_report(run, "offer-files", None)])
    offers.settle_offer(run.workspace, "read_files")
    if not answer:
        print(f"To allow it later, set read_files in {run.workspace.config}.")
    return answer


def _ask_together(questions: list[str]) -> list[bool]:
    """Return a yes or a no for each question, from one answer."""
    if len(questions) <= 1:
        return [typer.confirm("\n" + question.strip()) for question in questions]
    numbers = [str(number) for number in range(1, len(questions) + 1)]
    print()
    for number, question in zip(numbers, questions, strict=True):
        print(f"{number}. " + question.strip().replace("\n", "\n   "))
    while True:
        typed = typer.prompt("y for all, n for none, or the numbers that you want", default="n").strip().casefold()
        if typed in ("y", "yes", "n", "no"):
            return [typed.startswith("y")] * len(questions)
        chosen = set(typed) - set(", ")
        if chosen.issubset(numbers):
            return [number in chosen for number in numbers]


def _install(run: Run, platforms: list[str], scope: str, shown: set[Notice], *, hooks: bool) -> None:
    """Install and report, leaving out the warnings already `shown`. Without `hooks`, any that there are stay."""
    with Output().progress(run) as run:
        result = install(run, ",".join(platforms), scope=scope, hooks=hooks or None)
    result = replace(result, warnings=[notice for notice in result.warnings if notice not in shown])
    shown.update(result.warnings)
    print()
    Output().present(result, lambda: render_report(run, "install", result, asking=True))
