"""The tools. One set serves a model, the offline planner and the MCP server."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from assistant.agent import arguments as args
from assistant.agent.intents import TELLING, understand
from assistant.agent.phrasing import says
from assistant.agent.turn import Audience, Result
from assistant.catalogue import Language
from assistant.config import local_zone, save_settings
from assistant.errors import InputError, UnavailableError
from assistant.memory import agenda, history
from assistant.memory.answers.recall import recall, related
from assistant.memory.model import MAX_TEXT, Filters, Kind, Memory, Status
from assistant.memory.profile import Profile
from assistant.memory.wording import Wording
from assistant.resources import prompt_piece
from assistant.text import shortened, well_formed
from assistant.weather import Weather
from assistant.when import Schedule, parse_period, parse_schedule

Level = Literal["read", "write", "destructive"]


class DeclinedError(InputError):
    """The user was asked, and said no."""


@dataclass(frozen=True)
class Tool:
    name: str
    level: Level
    arguments: type[args.Arguments]
    function: Callable[[Any], Result]


class Tools:
    """A tool raises InputError or UnavailableError for what its caller can correct or do without."""

    def __init__(self, profile: Profile, weather: Weather, lang: Language, audience: Audience) -> None:
        self.profile = profile
        self.store = profile.store
        self.weather = weather
        self.wording = Wording(lang, local_zone())
        self.audience = audience
        self.message = ""
        """The user's own words, kept beside what is saved from them."""
        self.date_said: Callable[[str], Schedule | None] = lambda fact: None
        """The date that the user gave for a fact, which outranks the caller's."""
        self.asks_before_updates = False

    def offered(self) -> list[Tool]:
        tools = [
            Tool("add_memory", "write", args.AddMemory, self.add_memory),
            Tool("search_memory", "read", args.SearchMemory, self.search_memory),
            Tool("get_weather", "read", args.GetWeather, self.get_weather),
            Tool("update_memory", "write", args.UpdateMemory, self.update_memory),
            Tool("list_agenda", "read", args.ListAgenda, self.list_agenda),
            Tool("forget_memory", "destructive", args.ForgetMemory, self.forget_memory),
            Tool("calculate", "read", args.Calculate, self.calculate),
        ]
        if self.profile.settings.web_search != "off":
            tools.append(Tool("web_search", "read", args.WebSearch, self.web_search))
        return tools

    def for_the_user_alone(self) -> list[Tool]:
        """Never offered to a model, since undoing a save would forget without the user's yes."""
        return [Tool("undo", "write", args.Arguments, self.undo)]

    def add_memory(self, given: args.AddMemory) -> Result:
        draft = self._draft(given.fact, given.date, given.kind and Kind(given.kind), given.tags or [])
        draft = replace(draft, importance=given.importance or draft.importance)
        if given.replaces:
            old = self.wording.brief(self.store.replaceable(given.replaces))
            self._permit("agent.may_change", old, always_ask=self.asks_before_updates)
        else:
            self._permit("agent.may_save", draft.text)
        added = self.store.add(draft, given.replaces or None)
        older = related(self.profile, added.memory) if added.is_new and not added.replaced else []
        shown = [added.replaced] if added.replaced else older
        quotes = "\n".join(self.wording.quote(memory, length=200) for memory in older)
        hint = quotes and prompt_piece("may_update", id=added.memory.id, memories=quotes)
        return Result(self.wording.added(added), shown=shown, written=[added.memory], value=older, hint=hint)

    def search_memory(self, given: args.SearchMemory) -> Result:
        now = self.store.clock()
        filters = Filters(
            tags=(given.tag,) if given.tag else (),
            kinds=(Kind(given.kind),) if given.kind else (),
            since=parse_period(given.since, now, past=True).first if given.since else None,
            until=parse_period(given.until, now).last if given.until else None,
            include_done=says("about_the_past", given.query),
        )
        found, unfiltered = self._search(given.query, filters), Filters(include_done=filters.include_done)
        if found.shown or filters == unfiltered:
            return found
        # Models make up tags and dates, and would then tell the user that nothing is known.
        wider = self._search(given.query, unfiltered)
        hint = prompt_piece("unfiltered", memories=wider.text) if wider.shown else ""
        return replace(found, shown=wider.shown, hint=hint)

    def _search(self, query: str, filters: Filters) -> Result:
        found = recall(self.profile, query, filters)
        found = replace(found, offered=self._with_replies(found.offered))
        shown = list({memory.id: memory for memory in (*found.offered, *found.ranked)}.values())
        lines = [self.wording.quote(memory, about=query) for memory in shown]
        return Result("\n".join(lines) or self.wording.say("memory.none_found"), shown=shown, value=found)

    def get_weather(self, given: args.GetWeather) -> Result:
        period = parse_period(given.date, self.store.clock()) if given.date else None
        days = given.days or (min((period.last - period.first).days + 1, 31) if period else 1)
        settings = self.profile.settings
        place = given.city or settings.city or self.audience.ask(self.wording.say("agent.which_city"))
        if not place:
            raise InputError("agent.no_city")
        report = self.weather.report(place, period.first if period else None, days)
        if not given.city and not settings.city:
            self.keep_home_city(place)
        return Result(report.text(self.wording.lang), value=report)

    def keep_home_city(self, place: str) -> None:
        save_settings(self.profile.settings, city=place)
        self.profile.settings.city = place

    def update_memory(self, given: args.UpdateMemory) -> Result:
        old = self.store.changeable(given.id)
        if not (given.text or given.date or given.status or given.replaced_by):
            raise InputError("agent.nothing_to_update")
        self._permit("agent.may_change", self.wording.brief(old), always_ask=self.asks_before_updates)
        if given.status == "done":
            day = parse_period(given.date, self.store.clock()).first if given.date else None
            memory, occurrence = agenda.mark_done(self.store, old.id, day)
            return Result(self.wording.done(memory, occurrence), written=[memory])
        if given.text and given.text != old.text:
            draft = self._draft(given.text, given.date, Kind.TODO if old.kind is Kind.TODO else None, [])
            if old.when and not (given.date or self.date_said(given.text)):
                draft = replace(draft.scheduled(self.store.reworded(old, given.text).schedule), kind=old.kind)
            added = self.store.add(draft, old.id)
            return Result(self.wording.added(added), shown=[old], written=[added.memory])

        def edited(memory: Memory) -> Memory:
            if given.date:
                memory = memory.scheduled(self._schedule(given.date))
            return replace(memory, status=Status.ACTIVE) if given.status else memory

        if given.replaced_by:
            memory = self.store.edit(given.replaced_by, edited, replaces=old.id)
            text = self.wording.say(
                "memory.succeeds", new=self.wording.brief(memory), old=self.wording.brief(old)
            )
            return Result(text, shown=[old], written=[memory])
        memory = self.store.edit(old.id, edited)
        return Result(self.wording.say("memory.edited", memory=self.wording.brief(memory)), written=[memory])

    def list_agenda(self, given: args.ListAgenda) -> Result:
        found = agenda.agenda(self.store, agenda.period_asked(given.date, given.days, self.store.clock()))
        return Result(
            self.wording.agenda(found), shown=[*found.due, *found.overdue, *found.undated], value=found
        )

    def forget_memory(self, given: args.ForgetMemory) -> Result:
        brief = self.wording.brief(self.store.changeable(given.id))
        if not self.audience.can_be_asked:
            raise InputError("agent.forget_needs_a_yes", memory=brief, id=given.id)
        self._permit("agent.may_forget", brief, always_ask=True)
        return Result(self.wording.say("memory.forgot", memory=brief), written=self.store.forget([given.id]))

    def undo(self, given: args.Arguments) -> Result:
        self._permit("agent.may_undo", "")
        undone = history.undo(self.store)
        return Result(self.wording.undone(undone), shown=undone.memories[:5])

    def calculate(self, given: args.Calculate) -> Result:
        from assistant.agent.calculator import calculate

        return Result(f"{given.expression} = {calculate(given.expression)}")

    def web_search(self, given: args.WebSearch) -> Result:
        from assistant.agent.web_search import search_web

        pages = search_web(self.profile.settings, given.query)
        if not pages:
            raise UnavailableError("memory.none_found")
        lines = (
            f"{shortened(page.title, 120)} ({page.url}): {shortened(page.snippet, 400)}" for page in pages
        )
        return Result("\n".join(lines), value=[page.url for page in pages])

    def _with_replies(self, memories: list[Memory]) -> list[Memory]:
        """An imported question matches a question well, but what answers it is the next message."""
        quoted = []
        for memory in memories:
            quoted.append(memory)
            if memory.thread and understand(memory.text, self.store.clock())[-1].intent not in TELLING:
                following = "thread = ? AND id > ? AND status = 'active' ORDER BY id LIMIT 1"
                quoted += self.store.where(following, [memory.thread, memory.id])
        return list(dict.fromkeys(quoted))

    def _draft(self, text: str, date: str | None, kind: Kind | None, tags: list[str]) -> Memory:
        if date and date.lower() == args.NO_DATE:
            draft = self.store.draft(text, kind=kind or Kind.FACT, tags=tags).scheduled(None)
        else:
            schedule = self.date_said(text) or (self._schedule(date) if date else None)
            draft = self.store.draft(text, schedule=schedule, kind=kind, tags=tags)
        differs = self.message not in ("", draft.text)
        return replace(draft, original=well_formed(self.message[:MAX_TEXT]) if differs else None)

    def _schedule(self, date: str) -> Schedule | None:
        return None if date.lower() == args.NO_DATE else parse_schedule(date, self.store.clock())

    def _permit(self, question: str, subject: str, always_ask: bool = False) -> None:
        writes = self.profile.settings.writes
        if writes == "deny":
            raise InputError("agent.writes_denied")
        if writes == "ask" or always_ask:
            if not self.audience.can_be_asked:
                raise InputError("agent.nobody_to_ask")
            if not self.audience.confirm(self.wording.say(question, subject=shortened(subject, 200))):
                raise DeclinedError("agent.declined")
