"""The graph that writes a report: plan, research side by side, then write and review until it holds."""

import operator
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate, chain, zip_longest
from string import Template
from typing import Annotated, Any, TypedDict, TypeVar, cast

from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send
from langsmith import tracing_context

from assistant.agent.model.prompts import as_material
from assistant.agent.report.budget import Budget
from assistant.agent.report.researcher import Researcher
from assistant.agent.report.sources import Sources, citations, quoted, section, without
from assistant.agent.turn import Usage
from assistant.core.catalogue import Phrase
from assistant.core.errors import CancelledError, SettingError, UnavailableError
from assistant.core.memory import Memory
from assistant.core.resources import table
from assistant.core.text import folded, shortened
from assistant.operations.models import announce, log_usage
from assistant.profile import Profile
from assistant.remote.llm.client import ModelClient
from assistant.store.reports import SavedSteps

T = TypeVar("T")
MOST_QUESTIONS = 4
MOST_DRAFTS = 3
SOURCES_LENGTH = 12_000
DRAFT_LENGTH = 20_000
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)、])\s*")
_APPROVAL = re.compile(r"\W*(?:ok|okay|approved?|通过)\W*", re.IGNORECASE)


class ResearchFinding(TypedDict):
    question: str
    notes: str
    sources: Sources


class TeamState(TypedDict, total=False):
    questions: list[str]
    findings: Annotated[list[ResearchFinding], operator.add]
    drafts: int
    draft: str
    objections: str
    """The reviewer's."""
    faults: str
    """What code found wrong with the citations."""
    is_over: bool


@dataclass(frozen=True)
class TeamReport:
    text: str
    """Empty if no draft with a true citation was written."""
    cited: list[str]
    sources: Sources


def run_team(
    profile: Profile, topic: str, model: str, related: list[Memory], usage: Usage | None
) -> TeamReport:
    context, client, spent = profile.context, ModelClient(profile.settings, model), usage or Usage()
    announce(profile, client.endpoint)
    saved = SavedSteps(profile.database, [folded(topic), context.lang, model], context.now())
    if len(saved):
        context.inform(Phrase("report.resuming"))
    team = _Team(profile, topic, Budget(context, client, spent), saved, quoted(context, related, topic))
    try:
        # LangGraph waits for its running nodes before it passes on Ctrl-C, so it gets a thread of its own.
        with ThreadPoolExecutor(1) as pool:
            try:
                outcome = pool.submit(team.run).result()
            except (KeyboardInterrupt, CancelledError):
                context.cancelled.set()
                context.inform(Phrase("report.interrupted"))
                raise
    finally:
        if usage is None:
            log_usage(profile, client.endpoint, spent.model_calls, spent.input_tokens, spent.output_tokens)
    saved.discard()
    return outcome


class _Team:
    def __init__(
        self, profile: Profile, topic: str, budget: Budget, saved: SavedSteps, related: Sources
    ) -> None:
        self._profile, self._context, self._topic = profile, profile.context, topic
        self._budget, self._saved, self._related = budget, saved, related

    def run(self) -> TeamReport:
        graph = StateGraph(TeamState)
        graph.add_node("plan", self._plan)
        graph.add_node("research", self._research)
        graph.add_node("write", self._write)
        graph.add_node("review", self._review)
        graph.add_edge(START, "plan")
        graph.add_conditional_edges(
            "plan", lambda s: [Send("research", {"questions": [q]}) for q in s["questions"]]
        )
        graph.add_edge("research", "write")
        graph.add_conditional_edges("write", lambda state: END if state["is_over"] else "review")
        graph.add_conditional_edges("review", lambda state: END if state["is_over"] else "write")
        # With LANGSMITH_TRACING set for other work, LangGraph would upload the memories.
        with tracing_context(enabled=False):
            ended = graph.compile().invoke(TeamState(drafts=0, draft="", objections="", faults=""))
        return self._outcome(cast(TeamState, ended))

    def _plan(self, state: TeamState) -> TeamState:
        self._context.inform(Phrase("report.planning"))
        glimpse = "\n".join(shortened(line, 120) for line in [*self._related.values()][:10])
        request = f"{as_material('memories', glimpse)}\n\n{self._topic}"
        written = self._step("planner", [], lambda: self._ask("planner", request)) or ""
        lines = [line for line in map(str.strip, written.splitlines()) if line and line[-1] not in ":："]
        listed = [line for line in lines if _BULLET.match(line)] or lines
        questions = (shortened(_BULLET.sub("", line), 200) for line in listed)
        return {"questions": [*dict.fromkeys(filter(None, questions))][:MOST_QUESTIONS] or [self._topic]}

    def _research(self, state: TeamState) -> TeamState:
        [question] = state["questions"]
        self._context.inform(Phrase("report.researching", question=question))
        researcher = Researcher(self._profile, self._budget, self._brief("researcher"), question)

        def finding(notes: str) -> ResearchFinding:
            return ResearchFinding(question=question, notes=notes, sources=researcher.sources)

        found = self._step("researcher", question, lambda: finding(researcher.notes()))
        return {"findings": [found or finding("")]}

    def _write(self, state: TeamState) -> TeamState:
        if not (sources := self._sources(state)):
            return {"is_over": True}
        number = state["drafts"] + 1
        self._context.inform(Phrase("report.rewriting" if number > 1 else "report.writing"))
        notes = "\n\n".join(f"{f['question']}\n{f['notes']}" for f in state["findings"] if f["notes"])
        parts = {
            "sources": "\n".join(_fitting(sources)),
            "notes": notes,
            "your draft": state["draft"],
            "objections": state["faults"] or state["objections"],
        }
        materials = (as_material(kind, text) for kind, text in parts.items() if text)
        request = "\n\n".join([*materials, self._topic])
        draft = self._step("analyst", [number, request], lambda: self._ask("analyst", request)[:DRAFT_LENGTH])
        if draft and re.search("[<‹]/?material", draft):  # A small model copies its prompt.
            self._context.warn(Phrase("report.copied_the_prompt"))
            draft = ""
        return {"drafts": number, "draft": draft, "is_over": False} if draft else {"is_over": True}

    def _review(self, state: TeamState) -> TeamState:
        """Code checks that each citation exists, and only then a model that it says what is claimed."""
        sources, is_last = self._sources(state), state["drafts"] >= MOST_DRAFTS
        cited, invented = citations(state["draft"], sources)
        if not cited or (invented and not is_last):
            fault = self._brief("invented" if invented else "uncited", citations=", ".join(invented))
            return {"faults": fault, "objections": "", "is_over": is_last}
        self._context.inform(Phrase("report.reviewing"))
        evidence = as_material("sources", "\n".join(sources[key] for key in cited))
        request = f"{evidence}\n\n{as_material('draft', without(state['draft'], invented))}"
        verdict = self._step("reviewer", [state["drafts"], request], lambda: self._ask("reviewer", request))
        objections = "" if verdict is None or _APPROVAL.fullmatch(verdict) else verdict[:2000]
        return {"faults": "", "objections": objections, "is_over": is_last or not objections}

    def _outcome(self, state: TeamState) -> TeamReport:
        context, sources = self._context, self._sources(state)
        invented = citations(state["draft"], sources)[1]
        text = without(state["draft"], invented)
        if not (cited := citations(text, sources)[0]):
            if state["draft"]:
                context.warn(Phrase("report.unfounded"))
            return TeamReport("", [], sources)
        if state["faults"]:  # The draft was sent back before the reviewer saw it, and no other came.
            context.warn(Phrase("report.unchecked"))
        if invented:
            context.warn(Phrase("report.invented", count=len(invented)))
        parts = [re.sub(r"\A# .*\n+", "", text)]  # The topic is the title.
        if doubts := without(state["objections"], citations(state["objections"], sources)[1]):
            context.warn(Phrase("report.disputed"))
            parts.append(f"## {context.say('report.doubts')}\n\n{doubts}")
        parts.append(section(context.say("report.sources"), (sources[key] for key in cited)))
        return TeamReport("\n\n".join(parts), cited, sources)

    def _sources(self, state: TeamState) -> Sources:
        """Those that the notes cite come first, then each search's best in turn."""
        groups = [self._related, *(finding["sources"] for finding in state["findings"])]
        every = {key: line for group in groups for key, line in group.items()}
        noted = (key for finding in state["findings"] for key in citations(finding["notes"], every)[0])
        return {key: every[key] for key in chain(noted, *zip_longest(*groups)) if key}

    def _step(self, role: str, given: object, work: Callable[[], T]) -> T | None:
        """The work's result, from before an interruption if it got that far. A failure gives None."""
        self._context.check()
        if earlier := self._saved.get([role, given]):
            self._budget.resume_from(*earlier["spent"])
            return cast(T, earlier["result"])
        try:
            result = work()
        except (UnavailableError, SettingError) as error:
            self._context.warn(Phrase(f"report.{role}_failed", cause=error.phrase))
            return None
        self._saved.put([role, given], {"result": result, "spent": [self._budget.calls, self._budget.tokens]})
        return result

    def _ask(self, role: str, request: str) -> str:
        reply = self._budget.complete([SystemMessage(self._brief(role)), HumanMessage(request)], [])
        if not reply.text:
            raise UnavailableError("report.empty_reply")
        if reply.cut_off and role == "analyst":
            self._context.warn(Phrase("report.cut_off"))
        return reply.text

    def _brief(self, name: str, **values: Any) -> str:
        words, today = table("prompts/report.toml"), f"{self._context.now():%A %Y-%m-%d}"
        shared = {"topic": self._topic, "today": today, "language": words["languages"][self._context.lang]}
        return Template(words[name]).substitute(shared | values, most=MOST_QUESTIONS).strip()


def _fitting(sources: Sources) -> list[str]:
    ends = accumulate(len(line.encode()) for line in sources.values())
    return [line for line, end in zip(sources.values(), ends, strict=True) if end <= SOURCES_LENGTH]
