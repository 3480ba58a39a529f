"""What a tool is: one declaration of its arguments, level, guard and result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from assistant.core.catalogue import Phrase
from assistant.core.config import Settings
from assistant.core.dates import Schedule
from assistant.core.errors import InputError, UnavailableError
from assistant.core.resources import prompt_piece, table
from assistant.core.steps import Call, Option, Pending, Result, Steps
from assistant.core.text import well_formed
from assistant.profile import Profile
from assistant.render.quotes import Wording

if TYPE_CHECKING:
    from assistant.files.attachments import Upload

Id = Annotated[int, Field(ge=0, lt=2**63)]
Level = Literal["read", "write", "overwrite", "destructive"]
"""A write only adds, an overwrite changes what is there, and a destructive tool always needs a yes."""


class Reach(IntEnum):
    """Who may call a tool. Each includes those before it."""

    USER = 1  # Their own words, through the offline planner.
    MODEL = 2
    MCP = 3


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, values: Any) -> Any:
        """Models fill the optional arguments they have no use for with "" or null."""
        if not isinstance(values, dict):
            return values
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        given = (name for name in values if name not in optional or values[name] not in ("", None))
        return {name: _well_formed(values[name]) for name in given}


def _well_formed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_well_formed, value))
    return well_formed(value) if isinstance(value, str) else value


@dataclass(frozen=True)
class Caller:
    """On whose behalf a tool runs."""

    profile: Profile
    message: str = ""
    """The user's own words, kept beside what is saved from them."""
    date_said: Callable[[str], Schedule | None] = lambda fact: None
    """The date that the user gave for a fact."""
    just_saved: Callable[[], list[int]] = list
    """What this turn has saved, which a repeated call must not save again."""
    uploads: "Sequence[Upload]" = ()
    """The files that came with the message."""

    @property
    def wording(self) -> Wording:
        return Wording.of(self.profile.context)


A = TypeVar("A", bound=Arguments)
T = TypeVar("T")


@lru_cache(maxsize=128)
def _json_schema(arguments: type[Arguments]) -> dict[str, Any]:
    """Every turn with a model needs them all, and pydantic keeps none."""
    return arguments.model_json_schema()


def _flattened(schema: dict[str, Any], named: dict[str, Any], is_an_item: bool = False) -> dict[str, Any]:
    plain = schema.get("anyOf", [schema])[0]
    plain = named[plain["$ref"].rpartition("/")[2]] if "$ref" in plain else plain
    kept = ("type", "enum", *(("minimum", "maximum") if "maximum" in plain and not is_an_item else ()))
    flat = {key: plain[key] for key in kept if key in plain}
    if "items" in plain:
        flat["items"] = _flattened(plain["items"], named, is_an_item=True)
    if "properties" in plain:
        flat["properties"] = {name: _flattened(each, named) for name, each in plain["properties"].items()}
        flat["required"] = plain.get("required", [])
    return flat


@dataclass(frozen=True, eq=False)
class Tool(Generic[A, T]):
    """Its function raises InputError or UnavailableError for what the caller can correct or do without."""

    name: str
    words: Mapping[str, str]
    """`use` describes the tool, and the other keys its arguments."""
    arguments: type[A]
    function: Callable[[Caller, A], Result[T]]
    level: Level = "read"
    guard: Callable[[Caller, A], Phrase] | None = None
    """The question to ask before it runs, when that needs a yes. Every tool that writes has one."""
    only_reads: Callable[[A], bool] = lambda given: False
    """Whether a tool that may write does not, with these arguments."""
    command: Callable[[A], str] = lambda given: "assistant memory"
    """What does the same where nobody can give that yes."""
    reach: Reach = Reach.MCP
    enabled: Callable[[Settings], bool] = lambda settings: True
    is_remote: bool = False
    needs_uploads: bool = False
    """It works on the files that came with a message, and so has no route of its own."""

    def call(self, thought: str, /, **values: object) -> Call:
        return Call(self.name, {name: value for name, value in values.items() if value is not None}, thought)

    def step(self, thought: str, /, **values: object) -> Steps[Result[T]]:
        """For a plan: `result = yield from tool.step(...)`."""
        [result] = yield [self.call(thought, **values)]
        return result

    def schema(self) -> dict[str, Any]:
        """A flat JSON schema. Titles, defaults and unions with null cost tokens and confuse small models."""
        whole = _json_schema(self.arguments)
        flat = _flattened(whole, whole.get("$defs", {}))
        for name in flat["properties"].keys() & self.words.keys():
            flat["properties"][name]["description"] = self.words[name]
        return flat

    def run(self, caller: Caller, call: Call, is_doubtful: bool = False) -> Result[T]:
        """A call that needs a yes, as one that the user may not have asked for does, comes back pending."""
        context, writes = caller.profile.context, caller.profile.settings.writes
        try:
            given = self.arguments.model_validate(call.input)
            if self.only_reads(given):
                return self.function(caller, given)
            if self.level != "read" and writes == "deny":
                raise InputError("agent.writes_denied")
            needs_a_yes = self.level == "destructive" or writes == "ask" or is_doubtful
            if self.guard and needs_a_yes and not call.approved:
                question = self.guard(caller, given).say(context.lang)
                pending = Pending(question, [Option([replace(call, approved=True, tokens=(0, 0))])])
                text = context.say("agent.needs_a_yes", question=question, command=self.command(given))
                return Result(text, failed=True, pending=pending)
            return self.function(caller, given)
        except ValidationError as error:
            return Result(faults(error), failed=True)
        except (InputError, UnavailableError) as error:
            return Result(error.phrase.say(context.lang), failed=True)


def tool(level: Level = "read", **traits: Any) -> Callable[[Callable[[Caller, A], Result[T]]], Tool[A, T]]:
    """Declares a function `(caller, given)` as a tool of the same name. The traits are `Tool`'s fields."""

    def declare(function: Callable[[Caller, A], Result[T]]) -> Tool[A, T]:
        assert level == "read" or traits["guard"]
        family, name = function.__module__.removesuffix(".tools").rpartition(".")[2], function.__name__
        words = table(f"prompts/tools/{family}.toml")[name]
        return Tool(name, words, get_type_hints(function)["given"], function, level, **traits)

    return declare


def faults(error: ValidationError) -> str:
    """Names each bad field, so that the caller can correct it."""
    named = (f"`{'.'.join(map(str, fault['loc']))}`: {fault['msg']}" for fault in error.errors())
    return prompt_piece("bad_arguments", faults="; ".join(named))
