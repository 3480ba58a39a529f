"""One round of ringing with no server."""

from contextlib import closing
from dataclasses import replace

from assistant.core.catalogue import Phrase
from assistant.core.errors import AssistantError, explained
from assistant.operations.reminders.channels import channels
from assistant.operations.reminders.locale import in_owners_locale
from assistant.operations.reminders.morning import send_brief
from assistant.operations.reminders.ringing import Rung, record_cron_run, ring
from assistant.profile import Profile


def ring_all(profile: Profile) -> Rung:
    """Rings every profile, unless one was asked for by name. The brief is the first one's alone."""
    context, settings, rung = profile.context, profile.settings, Rung()
    is_named = settings.origin("profile") in ("flag", "environment")
    for name in () if is_named else sorted({*settings.profile_names()} - {settings.profile}):
        try:
            with closing(Profile(replace(context, settings=settings.changed(profile=name)))) as other:
                _ring(in_owners_locale(other, is_owners_process=False), rung)
        except (AssistantError, OSError) as error:  # One profile's trouble must not silence the rest.
            context.warn(Phrase("remind.profile_failed", profile=name, cause=explained(error)))
            rung.has_failed = True
    own = in_owners_locale(profile, is_owners_process=True)
    _ring(own, rung)
    if channels(settings):
        rung.has_failed |= send_brief(own).has_failed
    else:
        context.warn(Phrase("remind.nowhere"))
    return rung


def _ring(profile: Profile, total: Rung) -> None:
    rung = ring(profile)
    total.sent += rung.sent
    total.has_failed |= rung.has_failed
    if channels(profile.settings):
        record_cron_run(profile)
