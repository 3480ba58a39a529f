"""The tool that does sums."""

from assistant.agent.tool import Arguments, Caller, Reach, tool
from assistant.steps import Result


class Calculate(Arguments):
    expression: str


@tool(reach=Reach.MODEL)  # An MCP client has its own.
def calculate(caller: Caller, given: Calculate) -> Result[None]:
    from assistant.language import arithmetic

    return Result(f"{given.expression} = {arithmetic.calculate(given.expression)}")
