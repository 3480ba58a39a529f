"""The command that measures search on the user's own questions."""

from pathlib import Path
from typing import Annotated

import typer

from assistant.cli.session import AsJson, session_of


def recall(
    context: typer.Context,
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

    session = session_of(context)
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


COMMANDS = {"eval recall": recall}
