"""The tool that does sums."""

from assistant.core.steps import Result
from assistant.operations.tool import Arguments, Caller, Reach, tool


class Calculate(Arguments):
    expression: str


@tool(reach=Reach.MODEL)  # An MCP client has its own.
def calculate(caller: Caller, given: Calculate) -> Result[None]:
    from assistant.understand import arithmetic

    return Result(f"{given.expression} = {arithmetic.calculate(given.expression)}")
