"""Any series of changes to the classes keeps every label."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from altext.labels.classes import BadChange, Scheme
from altext.labels.state import ProjectState

NAMES = st.sampled_from("abcdeA")
CHANGES = st.lists(st.tuples(st.sampled_from(["adding", "restoring", "renaming", "merging"]), NAMES, NAMES))


@given(CHANGES, st.booleans())
def test_every_label_ever_given_counts_for_one_of_the_classes(changes, is_listed):
    scheme, used = Scheme(classes=("a", "b", "c") * is_listed), dict.fromkeys("abc")
    for change, name, to in changes:
        before = {label: scheme.current(label) for label in used}
        with suppress(BadChange):
            scheme = getattr(scheme, change)(*(name, to)[: 1 + (change in ("renaming", "merging"))], used)
            if change != "restoring":
                moved = {} if change == "adding" else {name: to}
                assert all(scheme.current(label) == moved.get(now, now) for label, now in before.items())
        classes = scheme.all_classes(used)
        assert len(set(classes)) == len(classes) >= 2
        used |= dict.fromkeys(classes)
    state = ProjectState(scheme.classes, scheme.renamed)
    state.add_answers([(f"Text {number}", label) for number, label in enumerate(used)])
    assert list(state.labels.values()) == [scheme.current(label) for label in used]
    assert set(state.labels.values()) == set(scheme.all_classes(used))
