"""All about one person as a card, which is also the JSON of `people NAME`."""

from assistant.core.cards import PersonCard, PersonDetail, PersonRelation, PersonRole
from assistant.operations.people import records
from assistant.operations.people.wording import label
from assistant.render.cards import shown
from assistant.render.quotes import Wording


def person_card(person: records.PersonRecord, wording: Wording, most: int | None = None) -> PersonCard:
    return PersonCard(
        name=person.name,
        heading=person.heading(wording.lang),
        aliases=person.aliases,
        relations=[PersonRelation(relation=name, person=other) for name, other in person.relations],
        roles=[PersonRole(relation=name, of=other) for name, other in person.roles],
        details=[
            PersonDetail(relation=name, label=label(name, wording.lang), value=value, id=memory_id)
            for name, value, memory_id in person.details(wording.lang)
        ],
        memories=shown(person.memories[:most], wording),
    )
