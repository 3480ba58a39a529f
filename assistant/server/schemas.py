"""The response bodies that are not memories or cards, for the OpenAPI schema. A test holds routes to them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from assistant.core.cards import Card, PersonRole

Cards = list[Annotated[Card, Field(discriminator="type")]]


class Described(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class ErrorDetail(Described):
    message: str
    type: Literal["invalid_request_error", "server_error"]
    code: str
    param: str | None
    """The field at fault."""


class ErrorBody(Described):
    error: ErrorDetail


class StepBody(Described):
    thought: str
    tool: str
    input: dict[str, Any]
    output: str
    seconds: float


class TokenUsage(Described):
    model_calls: int
    input_tokens: int
    output_tokens: int


class ReplyBody(Described):
    answer: str
    saved: list[int]
    """The ids of the memories that were written."""
    cited: list[int]
    cards: Cards
    pending: str | None
    """A question that awaits an answer."""


class ToolReply(ReplyBody):
    warnings: list[str]


class AnswerBody(ToolReply):
    status: Literal["ok", "stopped", "error"]
    mode: Literal["model", "offline"]
    conversation: int | None
    steps: list[StepBody]
    usage: TokenUsage


class TurnBody(ReplyBody):
    """Steps and cards are kept for `log_days`."""

    id: int
    at: str
    message: str
    steps: list[StepBody]


class ConversationBody(Described):
    id: int
    turns: list[TurnBody]


class ConversationSummary(Described):
    id: int
    started_at: str
    last_at: str
    turns: int
    title: str


class LoggedStep(StepBody):
    conversation: int
    at: str
    input_tokens: int
    output_tokens: int


class DailyUsage(TokenUsage):
    day: str
    model: str
    cost: float | None


class CitingText(Described):
    text: str
    cited: list[int]
    warnings: list[str]


class DigestSection(Described):
    heading: str
    lines: list[str]


class DigestBody(CitingText):
    title: str
    sections: list[DigestSection]


class ListSummary(Described):
    name: str
    open: int


class PersonSummary(Described):
    name: str
    aliases: list[str]
    roles: list[PersonRole]
    count: int


class PurgeBody(Described):
    ids: list[int]
    turns: int
    backups: int
    linked: list[int]
    others: list[int]
    """Other memories that hold the same words. They stay."""
    profiles: list[str]
    """Other profiles that hold them."""
    target: str | None
    copies: list[str]
    """The encrypted copies at the target that still hold them."""
    foreign: list[str]
    """Copies there that another installation made, which may."""
    uncleaned: list[str]
    """Files that may still hold the words."""


class StatsBody(Described):
    profile: str
    total: int
    statuses: dict[str, int]
    kinds: dict[str, int]
    tags: dict[str, int]
    first_said: str | None
    last_said: str | None
    unembedded: int
    embedder: str | None
    folder: str
    bytes: int


class ImportFault(Described):
    """Another key gives its place, such as `line` or `row`."""

    file: str | None
    message: str


class ImportedColumn(Described):
    column: str
    role: str


class ImportedTable(Described):
    file: str
    read_as: str
    columns: list[ImportedColumn]


class ImportedStatement(Described):
    file: str
    layout: str | None
    first: str | None
    last: str | None
    money: list[dict[str, str | float | None]]
    """For each `unit`: `out`, `in`, `spent`, `earned`, `refunded` and `pending`."""
    left_out: list[dict[str, str | float | None]]
    """Each has a `reason`, `count`, `value` and `unit`."""
    balances_checked: int


class ImportChange(Described):
    outcome: str
    id: int
    text: str
    other_id: int | None
    other: str | None


class ImportBody(Described):
    added: int
    updated: int
    removed: int
    linked: int
    known: int
    kept: int
    skipped: int
    failed: int
    reasons: dict[str, int]
    errors: list[ImportFault]
    warnings: list[ImportFault]
    ignored: list[str]
    unread: list[str]
    encodings: dict[str, str]
    tables: list[ImportedTable]
    statements: list[ImportedStatement]
    changes: list[ImportChange]
    dry_run: bool


class NoteProblem(Described):
    path: str
    cause: str | None
    reason: str | None


class NoteSource(NoteProblem):
    files: int
    passages: int
    synced_at: str | None


class SkippedNote(NoteProblem):
    kept: bool


class SyncBody(Described):
    added: list[str]
    updated: list[str]
    moved: list[str]
    removed: list[str]
    skipped: list[SkippedNote]
    unchanged: int
    passages_added: int
    passages_removed: int
    embedded: int
    encodings: dict[str, str]


class NoteBody(Described):
    name: str
    path: str
    text: str
    ids: list[int]


class HealthBody(Described):
    status: Literal["ok"]


class StatusBody(Described):
    version: str
    uptime_seconds: int
    active: int
    requests: int
    refusals: int
    failures: int
    reminders: int
    latency_ms: dict[str, float]
    tokens: TokenUsage


class ModelEntry(Described):
    id: str
    object: Literal["model"]
    created: int
    owned_by: str


class ModelList(Described):
    object: Literal["list"]
    data: list[ModelEntry]


class CompletionChoice(Described):
    index: int
    message: dict[str, str]
    finish_reason: str


class CompletionBody(Described):
    id: str
    object: Literal["chat.completion"]
    created: int
    model: str
    choices: list[CompletionChoice]
    usage: dict[str, int]


def text_response(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`, where the body is, or may be, other than JSON."""
    return {200: {"content": {name: {"schema": {"type": "string"}} for name in media_types}}}


def completed(schema: dict[str, Any]) -> dict[str, Any]:
    """Adds what the routes' types cannot say."""
    parts = schema["components"]
    parts["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    parts["schemas"]["Amount"]["properties"]["value"] = {"type": "number"}
    return schema | {"security": [{"token": []}]}
