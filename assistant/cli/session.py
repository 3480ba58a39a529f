"""What every command starts from: the settings, the terminal and the profile."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

import typer

from assistant.core.errors import SettingError

if TYPE_CHECKING:
    from assistant.cli.memory_views import MemoryViews
    from assistant.cli.terminal import Terminal
    from assistant.core.catalogue import Language
    from assistant.core.config import Settings
    from assistant.core.context import Context
    from assistant.core.memory import Memory
    from assistant.profile import Profile
    from assistant.render.quotes import Wording
    from assistant.server.routes.commands import CommandSender

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MemoryId = Annotated[int, typer.Argument(metavar="ID", help="The number shown with the memory.")]


class Session:
    """Each part is made on first use, so `--help` loads none of them."""

    def __init__(self, sender: "CommandSender | None" = None) -> None:
        self.sender = sender
        """In a server, the process for which the command runs."""
        self.chat = sender.chat if sender else None
        """Where a chat has got to, if its prompt is not this session's."""
        self.flags: dict[str, Any] = {}
        self.debug = False

    @cached_property
    def settings(self) -> "Settings":
        from assistant.core.config import load_settings

        return (self.sender.settings if self.sender else load_settings)(**self.flags)

    @cached_property
    def terminal(self) -> "Terminal":
        from assistant.cli.terminal import Terminal

        return Terminal(self.settings.lang, self.sender)

    @cached_property
    def context(self) -> "Context":
        from assistant.core.context import Context

        if self.settings.server:
            raise SettingError("serve.is_remote")
        context = Context(self.settings, self.terminal)
        return replace(context, cancelled=self.sender.cancelled) if self.sender else context

    @cached_property
    def _opened(self) -> "Profile":
        from assistant.profile import Profile

        return (self.sender.open if self.sender else Profile)(self.context)

    @property
    def profile(self) -> "Profile":
        return self._opened.within(self.context)

    @property
    def views(self) -> "MemoryViews":
        from assistant.cli.memory_views import MemoryViews

        return MemoryViews(self.terminal, self.wording)

    @property
    def wording(self) -> "Wording":
        from assistant.render.quotes import Wording

        return Wording.of(self.context)

    def model(self) -> str | None:
        """The model to answer with, once the user has agreed to it. Only somebody on this machine can."""
        from assistant.operations.models import consented_model

        may_ask = self.terminal.interactive and (self.sender is None or self.sender.is_local)
        return consented_model(self.context, self.terminal.confirm if may_ask else None)

    def renew(self, lang: "Language | None" = None) -> None:
        """Starts a chat's next request, in the language of its message unless the user has set one."""
        for name in ("settings", "context"):  # The last request may have saved the home city.
            vars(self).pop(name, None)
        if lang and self.settings.origin("lang") == "default":
            self.terminal.lang = lang
        self.context = replace(self.context, spoken=self.terminal.lang)

    def warn_if_nothing_rings(self, written: "Iterable[Memory]") -> None:
        if dated := [memory for memory in written if memory.when]:
            from assistant.server.hints import why_nothing_rings

            if hint := why_nothing_rings(self.profile, dated):
                self.terminal.inform(hint)

    def close(self) -> None:
        if "_opened" in vars(self):
            self.profile.close()
