"""Turns a search's filters into SQL."""

from datetime import date

from assistant.core.memory import Filters, checked_tags


def condition_of(filters: Filters) -> tuple[str, list[object]]:
    """A condition on the table `memories`, and its parameters."""
    statuses = "IN ('active', 'done')" if filters.include_done else "= 'active'"
    conditions = ["1" if filters.include_inactive else f"memories.status {statuses}"]
    parameters: list[object] = []
    for tag in checked_tags(filters.tags):
        conditions.append("EXISTS (SELECT 1 FROM json_each(memories.tags) WHERE value = ?)")
        parameters.append(tag)
    if filters.kinds:
        conditions.append(f"memories.kind IN ({', '.join('?' * len(filters.kinds))})")
        parameters += filters.kinds
    if filters.about:
        names = ", ".join("?" * len(filters.about))
        conditions.append(f"memories.id IN (SELECT memory_id FROM names WHERE name IN ({names}))")
        parameters += filters.about
    if filters.since or filters.until:
        conditions.append(
            """(said_day BETWEEN ? AND ? OR (last_day >= ? AND first_day <= ?) OR memories.id IN (
                SELECT again.id FROM memories AS again, json_each(again.repeated_on)
                WHERE again.repeated_on != '[]' AND value BETWEEN ? AND ?))"""
        )
        parameters += [str(filters.since or date.min), str(filters.until or date.max)] * 3
    return " AND ".join(conditions), parameters
