"""One label for each text, from all of its votes at once. `Tally` does the same as votes stream in."""

from collections.abc import Mapping, Sequence

from altext.annotators import dawid_skene
from altext.annotators.majority import leaders
from altext.messages import Combine


def combine(texts: Sequence[Mapping[str, str]], method: Combine = "dawid-skene") -> list[str | None]:
    """`texts` holds the votes on each: a label by annotator, oldest first. No votes give no label."""
    shared = [votes for votes in texts if len(votes) > 1]
    fit = dawid_skene.fit(shared) if shared and method == "dawid-skene" else None
    labels = []
    for votes in texts:
        if len(set(votes.values())) < 2:
            labels.append(next(iter(votes.values()), None))
        else:
            labels.append(fit.label(votes) if fit else leaders(votes)[0])
    return labels
