"""From the names in a study's file to classifiers, vectorisers and strategies."""

import inspect
from collections.abc import Mapping
from functools import partial
from typing import Any, Literal

from skactiveml.classifier import ParzenWindowClassifier
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from altext import pool
from altext.errors import AltextError
from altext.plugins import GIVEN, build_class, find_class
from altext.settings import DEFAULT_MODEL, LearnerSettings
from altext.stream.strategies import strategy_for
from altext.stream.strategies.library import strategy_maker
from altext.study.cleaning import cleaner
from altext.study.config import validated
from altext.study.setup import OURS, Component, PoolSetup, Representation, Setup, StreamSetup, Strict
from altext.study.vectorisers import VECTORISERS


def l1_logistic(C: float = 1.0, random_state: int | None = None) -> Any:
    """The quick solver for an L1 penalty takes two classes at a time."""
    return OneVsRestClassifier(
        LogisticRegression(C=C, l1_ratio=1, solver="liblinear", random_state=random_state)
    )


CLASSIFIERS: dict[str, Any] = {
    "logistic": LogisticRegression,
    "l1-logistic": l1_logistic,
    "bernoulli-nb": BernoulliNB,
    "multinomial-nb": MultinomialNB,
    "linear-svc": LinearSVC,
    "svc": SVC,
    "knn": KNeighborsClassifier,
    "tree": DecisionTreeClassifier,
    "random-forest": RandomForestClassifier,
    "adaboost": AdaBoostClassifier,
    "parzen": ParzenWindowClassifier,
    "guess": partial(DummyClassifier, strategy="uniform"),
}
# The arm and the seed decide these.
NOT_FOR_THE_CLASSIFIER = {
    *("seed", "budget", "strategy", "strategy_settings", "budget_manager", "budget_manager_settings"),
}


class ReaderSettings(Strict):
    """The settings of our representation, where another classifier learns from it."""

    reader: Literal["close", "skim"] = "close"
    model: str = DEFAULT_MODEL


class Stopping(Strict):
    threshold: float | None = None


def make_classifier(component: Component, classes: int, seed: int) -> Any:
    given = {"random_state": seed, "classes": list(range(classes))}
    return _made(component, CLASSIFIERS, "classifier", given, ("fit", "predict"))


def make_vectoriser(representation: Representation, seed: int) -> Any:
    return _made(representation, VECTORISERS, "representation", {"random_state": seed}, ("fit", "transform"))


def _made(
    component: Component,
    known: Mapping[str, Any],
    what: str,
    given: Mapping[str, Any],
    methods: tuple[str, ...],
) -> Any:
    kind = find_class(component.use, {OURS: None, **known}, what)
    if kind is None:
        raise AltextError(f"{component.use!r} cannot serve as a {what} here")
    defaults = {name: each.default for name, each in inspect.signature(kind).parameters.items()}
    # YAML has no tuples, and scikit-learn insists on one for ngram_range.
    settings = {
        name: tuple(value) if isinstance(value, list) and isinstance(defaults.get(name), tuple) else value
        for name, value in component.settings.items()
    }
    # A study's values have their types already (to max_df, 50 is not 50.0), so only names are checked.
    wrong = {name: value for name, value in settings.items() if name not in defaults or name in GIVEN}
    made = build_class(kind, {**given, **settings}, wrong)
    if missing := [method for method in methods if not hasattr(made, method)]:
        raise AltextError(f"{component.use} is not a {what}: it has no method {missing[0]}")
    return made


def make_pool_strategy(setup: PoolSetup, classes: int, seed: int) -> pool.PoolStrategy:
    return pool.make_strategy(setup.strategy.use, seed, pool_strategy_settings(setup, classes, seed))


def pool_strategy_settings(setup: PoolSetup, classes: int, seed: int) -> dict[str, Any]:
    strategy = setup.strategy
    if strategy.budget_manager:
        raise AltextError("a budget_manager belongs in a stream study")
    members = [make_classifier(member, classes, seed) for member in strategy.committee]
    return strategy.settings | ({"members": members} if members else {})


def make_stopping_rules(setup: PoolSetup) -> dict[str, pool.StoppingRule]:
    return {
        name: pool.make_stopping_rule(rule.use, validated(Stopping, rule.settings, name).threshold)
        for name, rule in setup.stopping.items()
    }


def make_stream_strategy(setup: StreamSetup, classes: int, seed: int) -> Any:
    return strategy_maker(learner_settings(setup, seed))(classes)


def learner_settings(setup: Setup, seed: int) -> LearnerSettings:
    """The arm's initial labels take the place of the warm-up."""
    own = setup.classifier.settings if setup.is_ours else {}
    if misplaced := own.keys() & NOT_FOR_THE_CLASSIFIER:
        raise AltextError(f"{min(misplaced)} is for the study to set, not for the classifier")
    values = {"warm_up": 0, "seed": seed} | own
    if isinstance(setup, StreamSetup):
        strategy, manager = setup.strategy, setup.strategy.budget_manager
        if strategy.committee:
            raise AltextError("a committee belongs in a pool study")
        values |= {"budget": setup.budget, "strategy": strategy.use, "strategy_settings": strategy.settings}
        if manager:
            values |= {"budget_manager": manager.use, "budget_manager_settings": manager.settings}
    return validated(LearnerSettings, values, "its classifier")


def reading_settings(representation: Representation) -> ReaderSettings:
    return validated(ReaderSettings, representation.settings, "its representation")


def text_models(setup: Setup) -> list[str]:
    if setup.is_ours:
        return [learner_settings(setup, 0).model]
    return [reading_settings(setup.representation).model] if setup.representation.use == OURS else []


def imported_classes(setup: Setup) -> dict[str, Any]:
    strategy = setup.strategy
    parts = setup.representation, setup.classifier, strategy, *strategy.committee, strategy.budget_manager
    paths = [part.use for part in parts if part and ("." in part.use or ":" in part.use)]
    return {path: find_class(path, {}, "class") for path in paths}


def check(setup: Setup) -> None:
    """Build every part once, so that a wrong name or setting shows before any run."""
    text_models(setup)
    if not setup.is_ours:
        make_classifier(setup.classifier, 2, 0)
        cleaner(setup.representation.cleaning, setup.representation.language)("words")
        if setup.representation.use != OURS:
            make_vectoriser(setup.representation, 0)
    if isinstance(setup, PoolSetup):
        make_pool_strategy(setup, 2, 0)
        make_stopping_rules(setup)
        if setup.first_batch not in (known := [*pool.FIRST_BATCHES, "earliest"]):
            raise AltextError(
                f"there is no first batch {setup.first_batch!r}; choose one of: {', '.join(known)}"
            )
    elif setup.is_ours:
        strategy_for(learner_settings(setup, 0))
    elif isinstance(setup, StreamSetup):
        make_stream_strategy(setup, 2, 0)
