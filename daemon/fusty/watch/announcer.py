"""What the desktop has been told, and what its snooze button does."""

from collections.abc import Iterable

from fusty.checks import LOSS
from fusty.delivery import desktop
from fusty.delivery.desktop import Announcement
from fusty.delivery.publisher import Outlook
from fusty.operations.refresh import Rounds
from fusty.store.state import Answer, State


def pending(rounds: Rounds, outlooks: Iterable[Outlook]) -> Announcement | None:
    if not (notices := [notice for outlook in outlooks for notice in outlook.notices]):
        return None
    with State(rounds.places) as state:
        shown = state.fact("desktop", list[float], [])
    return desktop.announcement(notices, shown, rounds.config.settings.desktop, rounds.clock())


def record_shown(rounds: Rounds, note: Announcement) -> dict[str, Outlook]:
    with rounds.courier() as courier, courier.state.db.transaction():
        state = courier.state
        for notice in note.notices:
            family = state.family(notice.family)
            if line := family.lines.get(notice.line.id):
                line.desktop_level = max(line.desktop_level, notice.line.level)
                state.save_family(notice.family, family)
        if any(notice.line.check != LOSS for notice in note.notices):
            recent = [at for at in state.fact("desktop", list[float], []) if abs(courier.now - at) < 2 * 86400]
            state.save_fact("desktop", [*recent, courier.now])
    return rounds.publish({notice.family for notice in note.notices})


def snooze(rounds: Rounds, note: Announcement) -> dict[str, Outlook]:
    with rounds.courier() as courier:
        for notice in note.snoozable:
            days = rounds.config.layered(notice.scope.path).values.snooze_days
            family = courier.state.family(notice.family)
            family.answers[notice.line.id] = Answer("snooze", courier.now, courier.now + days * 86400)
            courier.state.save_family(notice.family, family)
        return courier.publish({notice.family for notice in note.notices})
