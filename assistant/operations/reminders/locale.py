"""The zone and language in which a profile was last told something, and so is reminded."""

from dataclasses import replace
from zoneinfo import ZoneInfo

from assistant.core.config import load_settings
from assistant.profile import Profile


def note_locale(profile: Profile) -> None:
    noted = f"{profile.context.zone.key} {profile.context.lang}"
    if profile.database.meta("locale") != noted:
        profile.database.set_meta("locale", noted)


def in_owners_locale(profile: Profile, is_owners_process: bool) -> Profile:
    """The profile as its owner would open it.

    A process that its owner started for it keeps its own zone, which follows a laptop that travels, and any
    language that was set. Any other has those of whichever command or shell happened to start it.
    """
    settings, noted = profile.settings, profile.database.meta("locale")
    if noted is None:
        return profile
    zone, lang = noted.split()
    is_set = settings.origin("lang") in (("file", "environment", "flag") if is_owners_process else ("file",))
    own = load_settings(
        settings.environment,
        settings.zone if is_owners_process else ZoneInfo(zone),
        home=settings.home,
        profile=settings.profile,
        lang=settings.lang if is_set else lang,
    )
    return profile.within(replace(profile.context, settings=own, spoken=None))
