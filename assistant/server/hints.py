"""Tells whoever saves a reminder if nothing will ring it."""

from collections.abc import Iterable
from datetime import timedelta

from assistant.core.catalogue import Phrase
from assistant.core.memory import Memory
from assistant.operations.devices.pairing import expected
from assistant.operations.devices.register import subscribed
from assistant.operations.reminders.channels import channels
from assistant.operations.reminders.ringing import has_cron, next_alarm
from assistant.profile import Profile
from assistant.server import address


def why_nothing_rings(
    profile: Profile, written: Iterable[Memory], is_in_the_app: bool = False
) -> Phrase | None:
    settings, at = profile.settings, next_alarm(profile, written)
    if at is None or has_cron(profile):
        return None
    is_up = address.is_running(settings.home)
    found = address.published(settings.home) if is_up else None
    if not ((found.rings if found else channels(settings)) or subscribed(settings)):
        if is_in_the_app:
            return Phrase("remind.not_in_the_app")
        return Phrase("remind.nowhere" if is_up else "remind.nothing_rings")
    # One that a command started stays only for a device, or for what is due within a day.
    is_brief = (found is None or found.background) and not expected(settings.home)
    if not is_up or (is_brief and at - profile.context.now() > timedelta(days=1)):
        return Phrase("remind.no_server")
    return None
