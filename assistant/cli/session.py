"""What every command starts from: the settings, the terminal and the profile."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from assistant.catalogue import Language
    from assistant.cli.memory_views import MemoryViews
    from assistant.cli.terminal import Terminal
    from assistant.config import Settings
    from assistant.memory.profile import Profile
    from assistant.memory.wording import Wording

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MemoryId = Annotated[int, typer.Argument(metavar="ID", help="The number shown with the memory.")]


class Session:
    """Each part is made on first use, so `--help` loads none of them."""

    def __init__(self) -> None:
        self.flags: dict[str, object] = {}
        self.debug = False

    @cached_property
    def settings(self) -> "Settings":
        from assistant.config import load_settings

        return load_settings(**self.flags)

    @cached_property
    def terminal(self) -> "Terminal":
        from assistant.cli.terminal import Terminal

        return Terminal(self.settings.lang)

    @cached_property
    def profile(self) -> "Profile":
        from assistant.memory.profile import Profile

        return Profile(self.settings, self.terminal)

    @cached_property
    def views(self) -> "MemoryViews":
        from assistant.cli.memory_views import MemoryViews

        return MemoryViews(self.terminal, self.wording)

    @cached_property
    def wording(self) -> "Wording":
        from assistant.config import local_zone
        from assistant.memory.wording import Wording

        return Wording(self.settings.lang, local_zone())

    def speak(self, lang: "Language") -> None:
        """Turns to the language of a message, unless the user has set one."""
        if self.settings.origin("lang") == "default":
            self.settings.lang = self.terminal.lang = self.wording.lang = lang

    def close(self) -> None:
        if "profile" in vars(self):
            self.profile.close()


def session_of(context: typer.Context) -> Session:
    session: Session = context.obj
    return session
