"""The report as a tool, for MCP. It is not in the registry, where a model could start one unasked."""

from assistant.agent.report import TopicReport, write_report
from assistant.core.resources import table
from assistant.core.steps import Result
from assistant.operations.tool import Arguments, Caller, Tool
from assistant.remote.llm.providers import chosen_model


class Topic(Arguments):
    topic: str


def _report(caller: Caller, given: Topic) -> Result[TopicReport]:
    written = write_report(caller.profile, given.topic, chosen_model(caller.profile.settings))
    return Result(written.text, written, shown=written.seen)


report = Tool("report", {"use": table("prompts/report.toml")["use"]}, Topic, _report, is_remote=True)
