"""The `eval` commands, which measure the agent and search."""

from pathlib import Path
from typing import Annotated

import typer

from assistant.cli.commands.talk import Model, Offline
from assistant.cli.session import AsJson, Session
from assistant.core.resources import shipped
from assistant.core.text import shortened

_CHECKS = {"completed": "completion", "right_tools": "tool_accuracy", "right_facts": "expected_facts"}


def agent(
    session: Session,
    cases: Annotated[
        Path | None, typer.Argument(help="Cases, one a line. Default: the built-in ones.")
    ] = None,
    model: Model = None,
    offline: Offline = False,
    as_json: AsJson = False,
) -> None:
    """Score the agent on labelled conversations, in a throwaway profile."""
    from assistant.agent.evaluation import evaluate, read_cases
    from assistant.remote.llm.providers import chosen_model

    session.flags["model"] = model
    settings, terminal = session.settings, session.terminal
    chosen = None if offline else chosen_model(settings)
    report = evaluate(read_cases(cases or shipped("data/agent_cases.jsonl")), settings, chosen, terminal)
    if as_json:
        terminal.json(report)
        return
    rows = []
    for case in report["cases"]:
        if missed := [terminal.say(f"evaluation.{name}") for key, name in _CHECKS.items() if not case[key]]:
            rows.append((case["name"], ", ".join(missed), shortened(case["turns"][-1]["answer"], 100)))
    if rows:
        terminal.table(["evaluation.case", "evaluation.missed", "evaluation.answer"], rows)
        terminal.print("")
    figures = {
        "model": chosen or terminal.say("chat.offline"),
        "cases": len(report["cases"]),
        **{label: f"{report[label]:.0%}" for label in _CHECKS.values()},
        "judge_score": report["judge_score"],
        "tokens": f"{report['input_tokens']:,} + {report['output_tokens']:,}",
        "median_seconds": f"{report['median_seconds']:.2f}",
    }
    session.views.pairs(
        {terminal.say(f"evaluation.{name}"): value for name, value in figures.items() if value}
    )


def recall(
    session: Session,
    questions: Annotated[
        Path,
        typer.Argument(
            metavar="QUESTIONS.jsonl", help='Lines of {"query": "...", "relevant": [refs or ids]}.'
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Measure how often search finds the memories that answer your questions."""
    from assistant.search.evaluation import CUTS, evaluate, mean_recall, read_questions

    terminal, asked = session.terminal, read_questions(questions)
    session.profile.warm_up()
    trials = evaluate(session.profile, asked)
    shares = {cut: mean_recall(trials, cut) for cut in CUTS}
    if as_json:
        found = [{"query": trial.question.query, "found": trial.found} for trial in trials]
        terminal.json({"recall": shares, "questions": found})
        return
    missed = [
        (
            trial.question.query,
            ", ".join(sorted(trial.question.relevant)),
            ", ".join(map(str, trial.ranks)) or "-",
        )
        for trial in trials
        if trial.recall(CUTS[0]) < 1
    ]
    if missed:
        title = terminal.say("search.missed", cut=CUTS[0])
        terminal.table(["search.missed_query", "search.missed_wanted", "search.missed_ranks"], missed, title)
    figures = (
        terminal.say("search.recall_at", cut=cut, share=f"{share:.1%}") for cut, share in shares.items()
    )
    terminal.tell("search.recall", count=len(trials), figures=" · ".join(figures))
