"""The tools' arguments, and the schemas that describe them. The words are in `prompts/tools.toml`."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from assistant.resources import prompt_piece, table

Id = Annotated[int, Field(ge=0, lt=2**63)]
NO_DATE = "none"


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, values: Any) -> Any:
        """Models fill the optional arguments they have no use for with "" or null."""
        if not isinstance(values, dict):
            return values
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {
            name: value for name, value in values.items() if name not in optional or value not in ("", None)
        }


class AddMemory(Arguments):
    fact: str
    date: str | None = None
    kind: Literal["fact", "event", "todo"] | None = None
    tags: list[str] | None = None
    importance: int | None = Field(None, ge=1, le=5)
    replaces: Id | None = None


class SearchMemory(Arguments):
    query: str
    tag: str | None = None
    kind: Literal["fact", "event", "todo", "note", "message"] | None = None
    since: str | None = None
    until: str | None = None


class GetWeather(Arguments):
    city: str
    date: str | None = None
    days: int | None = Field(None, ge=1, le=31)


class UpdateMemory(Arguments):
    id: Id
    text: str | None = None
    date: str | None = None
    status: Literal["done", "active"] | None = None
    replaced_by: Id | None = None


class ListAgenda(Arguments):
    date: str | None = None
    days: int | None = Field(None, ge=1)


class ForgetMemory(Arguments):
    id: Id


class Calculate(Arguments):
    expression: str


class WebSearch(Arguments):
    query: str


def description(tool: str) -> str:
    return str(table("prompts/tools.toml")[tool]["use"])


def schema(tool: str, arguments: type[Arguments]) -> dict[str, Any]:
    """A flat JSON schema. Titles, defaults and unions with null cost tokens and confuse small models."""
    whole, words = arguments.model_json_schema(), table("prompts/tools.toml")[tool]
    properties = {}
    for name, field in whole["properties"].items():
        plain = field.get("anyOf", [field])[0]
        kept = ("type", "enum", "items", *(("minimum", "maximum") if "maximum" in plain else ()))
        properties[name] = {key: plain[key] for key in kept if key in plain}
        if name in words:
            properties[name]["description"] = words[name]
    return {"type": "object", "properties": properties, "required": whole.get("required", [])}


def faults(error: ValidationError) -> str:
    """Names each bad field, so that the caller can correct it."""
    named = (f"`{'.'.join(map(str, fault['loc']))}`: {fault['msg']}" for fault in error.errors())
    return prompt_piece("bad_arguments", faults="; ".join(named))
