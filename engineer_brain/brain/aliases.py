"""What is settled about addresses that look like the user's. It is kept in `state.json`."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.storage.state import read_section, save_state
from engineer_brain.core.workspace import Workspace

_KEY = "aliases"


@dataclass
class Aliases:
    """Each list holds case-folded addresses."""

    added: list[str] = field(default_factory=list)
    """The user said that these are theirs."""
    adopted: list[str] = field(default_factory=list)
    """git tied these to the user. They are kept, since the branch that proved it will be deleted."""
    disowned: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    """The user was asked about these, and did not say."""

    def settle(self, address: str, *, is_mine: bool) -> None:
        """Record the user's word, in place of whatever was known."""
        for addresses in (self.added, self.adopted, self.disowned, self.asked):
            if address in addresses:
                addresses.remove(address)
        if is_mine:
            self.added.append(address)
        else:
            self.disowned.append(address)


def read_aliases(workspace: Workspace) -> Aliases:
    """Return what is settled. Raises `RefusedError` if the state is damaged."""
    stored = read_section(workspace, _KEY)
    aliases = Aliases()
    for name, addresses in vars(aliases).items():
        if isinstance(stored.get(name), list):
            addresses += [address for address in stored[name] if isinstance(address, str)]
    return aliases


def save_aliases(workspace: Workspace, aliases: Aliases) -> None:
    """Store what is settled. The caller holds the workspace's lock."""
    save_state(workspace, _KEY, asdict(aliases))


def remember_adopted(workspace: Workspace, warnings: list[Notice]) -> None:
    """Keep the addresses that these warnings say were adopted. The caller holds the workspace's lock."""
    adopted = addresses_in(warnings, "alias_adopted")
    if adopted:
        aliases = read_aliases(workspace)
        aliases.adopted = sorted({*aliases.adopted, *adopted})
        save_aliases(workspace, aliases)


def addresses_in(warnings: list[Notice], code: str) -> list[str]:
    return [notice.address for notice in warnings if notice.code == code and notice.address]


def with_aliases(settings: Settings, workspace: Workspace) -> Settings:
    """Return the settings with the settled addresses among `authors` and `not_me`.

    A damaged state stops no report: the address is then warned of again.
    """
    aliases = Aliases()
    with suppress(BrainError):
        aliases = read_aliases(workspace)
    not_me = {word.casefold() for word in settings.not_me}
    adopted = [address for address in aliases.adopted if address not in not_me]
    authors = (*settings.authors, *aliases.added, *adopted)
    return replace(settings, authors=authors, not_me=(*settings.not_me, *aliases.disowned))
