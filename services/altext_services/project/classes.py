"""The class list that a learner starts with."""

import logging

from altext.errors import AltextError
from altext.settings import MAX_CLASSES
from altext_services.bus.contract import Bus
from altext_services.options import Settings
from altext_services.project.checkpoints import Checkpoints, change_scheme
from altext_services.project.label_feed import read_state

log = logging.getLogger(__name__)


def settle_classes(bus: Bus, checkpoints: Checkpoints, settings: Settings) -> tuple[str, ...]:
    """The given classes replace the stored ones, but one that has labels stays, or they would go too."""
    scheme = checkpoints.scheme
    stored, given = scheme.classes, settings.classes or scheme.given
    is_new = given != scheme.given or settings.drop_classes
    classes = scheme.with_current_names(settings.classes) if settings.classes and is_new else stored
    may_lose_labels = set(stored) - set(classes) if stored else classes and checkpoints.have_asked
    if may_lose_labels and not settings.drop_classes:
        kept = sorted(set(read_state(bus, checkpoints).labels.values()) - set(classes))
        if len(classes) + len(kept) > MAX_CLASSES:
            raise AltextError(
                f"Labels name {len(kept)} classes that --classes leaves out, and the limit is {MAX_CLASSES} "
                "in all. To set those labels aside, add --drop-classes."
            )
        if kept:
            log.warning(
                "Keeping %s, which --classes leaves out but labels use. --drop-classes overrules this.",
                ", ".join(map(repr, kept)),
            )
        classes += tuple(kept)
    # It refuses descriptions that fit no class, which must happen before anything is stored.
    settings.for_learner(classes=(*classes, *scheme.renamed))
    if (classes, given) != (stored, scheme.given):
        change_scheme(bus, lambda now: now.model_copy(update={"classes": classes, "given": given}))
    return classes
