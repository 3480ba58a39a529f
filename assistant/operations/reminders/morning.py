"""Sends the day's brief, at the time that `brief_at` names."""

from datetime import datetime, timedelta

from assistant.core.catalogue import Phrase
from assistant.core.text import printable
from assistant.operations.daily.brief import brief
from assistant.operations.reminders.channels import channels
from assistant.operations.reminders.ringing import Rung, ringing_lock
from assistant.profile import Profile


def send_brief(profile: Profile) -> Rung:
    """Once a day to each channel, however late in the day."""
    context, database, settings = profile.context, profile.database, profile.settings
    now = context.now()
    if settings.brief_at is None:
        return Rung()
    at, today = datetime.combine(now.date(), settings.brief_at, now.tzinfo), str(now.date())
    if now < at:
        return Rung(coming=at)
    result = Rung(coming=at + timedelta(days=1))
    with ringing_lock(profile):
        day, *reached = (database.meta("brief_sent") or "none").split()
        reached = reached if day == today else []
        if owed := [channel for channel in channels(settings) if channel.id not in reached]:
            text = printable(brief(profile.veiled(), is_pushed=True).text)
            for channel in owed:
                if channel.send(settings, context.say("remind.brief"), text):
                    reached.append(channel.id)
                    database.set_meta("brief_sent", " ".join([today, *reached]))
                else:
                    result.has_failed = True
                    context.warn(Phrase("remind.not_sent", channel=channel.name))
    return result
