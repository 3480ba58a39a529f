"""What the offline planner does with each message in `list_phrasings.txt`."""

import re
from pathlib import Path

from assistant.agent.offline.exact import lists as handler
from assistant.agent.offline.exact import to_dos
from assistant.agent.turn import Turn
from assistant.core.steps import Result, Step
from assistant.operations.lists import editing

SIGNS = {"add": "+", "done": "*", "remove": "-"}


def planned(profile, message):
    """The calls, in the file's notation. They are not run, so the lists stay as they were set up."""
    in_hand, message = re.fullmatch(r"(?:\[(.+?)\] )?(.+)", message).groups()
    turn, said = Turn(profile, message), []
    turn.previous.focus.list_name = in_hand
    for request in turn.requests:
        plan, results = to_dos.handle(turn, request) or handler.handle(turn, request), None
        while plan and (calls := next_calls(plan, results)):
            results = [Result("")]
            turn.steps.append(Step(calls[0], results[0], 0))
            given = calls[0].input
            changes = [sign + item for key, sign in SIGNS.items() for item in given.get(key, ())]
            name = given.get("name", "")
            said += ["keep"] if "fact" in given else [*changes, f"@{name}"] if changes else [f"?{name}"]
    return " ".join(said)


def next_calls(plan, results):
    try:
        return plan.send(results)
    except StopIteration:
        return None


def test_messages_change_or_show_the_list_that_they_mean(profile):
    wrong = []
    for line in Path(__file__).with_name("list_phrasings.txt").read_text("utf-8").splitlines():
        if line.startswith("="):
            for name in editing.overview(profile):
                profile.store.forget(item.memory.id for item in editing.items(profile, name))
            for name, items in re.findall(r" ([^:|]+): ([^|]+)", line):
                editing.edit(profile, name, add=items.strip().split(", "))
        elif line and not line.startswith("#"):
            message, expected = (part.strip() for part in line.split("=>"))
            if (found := planned(profile, message)) != expected:
                wrong.append(f"{line}  BUT {found}")
    assert not wrong, "\n".join(wrong)
