"""What every command starts from: the settings, the terminal and the profile."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from assistant.catalogue import Language
    from assistant.cli.memory_views import MemoryViews
    from assistant.cli.terminal import Terminal
    from assistant.config import Settings
    from assistant.context import Context
    from assistant.knowledge.quotes import Wording
    from assistant.profile import Profile

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MemoryId = Annotated[int, typer.Argument(metavar="ID", help="The number shown with the memory.")]


class Session:
    """Each part is made on first use, so `--help` loads none of them."""

    def __init__(self) -> None:
        self.flags: dict[str, Any] = {}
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
    def context(self) -> "Context":
        from assistant.context import Context

        return Context(self.settings, self.terminal)

    @cached_property
    def _opened(self) -> "Profile":
        from assistant.profile import Profile

        return Profile(self.context)

    @property
    def profile(self) -> "Profile":
        return self._opened.within(self.context)

    @property
    def views(self) -> "MemoryViews":
        from assistant.cli.memory_views import MemoryViews

        return MemoryViews(self.terminal, self.wording)

    @property
    def wording(self) -> "Wording":
        from assistant.knowledge.quotes import Wording

        return Wording.of(self.context)

    def renew(self, lang: "Language | None" = None) -> None:
        """Starts a chat's next request, in the language of its message unless the user has set one."""
        from assistant.config import load_settings
        from assistant.context import Context

        self.settings = load_settings(**self.flags)  # The last request may have saved the home city.
        if lang and self.settings.origin("lang") == "default":
            self.terminal.lang = lang
        self.context = Context(self.settings, self.terminal, self.terminal.lang)

    def close(self) -> None:
        if "_opened" in vars(self):
            self.profile.close()


def session_of(context: typer.Context) -> Session:
    session: Session = context.obj
    return session
