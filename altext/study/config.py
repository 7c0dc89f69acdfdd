"""A study's file: where it is, what it may say, and the arms that it stands for."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, Field, ValidationError

from altext.config_files import hint, read_yaml, underscored, wording
from altext.errors import AltextError
from altext.sources.formats.built_in import BUILT_IN
from altext.sources.settings import SourceSettings
from altext.study.setup import OURS, SETUPS, Component, Mode, Representation, Setup, StrategySetup, Strict

MOST_ARMS, MOST_SEEDS = 1000, 1000
DEFINED_IN = {"representation": "representations", "classifier": "classifiers", "strategy": "strategies"}
# Their values say enough in an arm's name; a number needs its key beside it.
SELF_EXPLAINING = (*DEFINED_IN, "order", "balance", "combine")

Model = TypeVar("Model", bound=BaseModel)


class Blobs(Strict):
    """DUAL's demonstration on points in a plane. Blob i has class i mod 2."""

    centres: tuple[tuple[float, float], ...] = Field(min_length=2)
    points: int = Field(default=400, ge=40, le=10_000)
    spread: float = Field(default=0.7, gt=0)
    test: float = Field(default=0.25, ge=0.05, le=0.5)
    components: int = Field(default=5, ge=1, le=20)
    queries: int = Field(default=20, ge=1, le=200)


class Group(Strict):
    """What a group of arms says beside their settings."""

    name: str = Field(default="", max_length=200)
    compare: str = "strategy"
    """The setting whose values share a chart, and are tested against the baseline."""
    baseline: str = "random"


class Config(Strict):
    title: str = ""
    about: str = ""
    mode: Mode = "pool"
    source: str | None = None
    data: SourceSettings = Field(default_factory=SourceSettings)
    seeds: int = Field(default=5, ge=1, le=MOST_SEEDS)
    target: float | None = Field(default=None, gt=0, le=1)
    positive: str | None = None
    one_tailed: bool = False
    representations: dict[str, Representation] = Field(default_factory=dict)
    classifiers: dict[str, Component] = Field(default_factory=dict)
    strategies: dict[str, StrategySetup] = Field(default_factory=dict)
    arms: list[dict[str, Any]] = Field(default_factory=lambda: [dict[str, Any]()], min_length=1)
    animation: Blobs | None = None


@dataclass(frozen=True)
class Arm:
    setup: Setup
    group: str
    panel: str
    """The chart that it shares with the arms that differ in the compared setting alone."""
    line: str
    """Its name in that chart."""
    choices: Mapping[str, Any]
    """Its settings as the file spells them."""
    baseline: str | None = None
    """The name of the arm that it is tested against."""

    @property
    def name(self) -> str:
        return " · ".join(filter(None, (self.panel, self.line)))


@dataclass(frozen=True)
class Study:
    path: Path
    config: Config
    arms: tuple[Arm, ...]
    spelled: str
    """As YAML, for the record."""

    @property
    def title(self) -> str:
        return self.config.title or self.path.stem

    def only(self, groups: Iterable[str]) -> "Study":
        known = {arm.group.casefold(): arm.group for arm in self.arms}
        wanted = {name.casefold(): name for name in groups}
        if unknown := wanted.keys() - known.keys():
            raise AltextError(
                f"{self.path.name} has no arms named {wanted[min(unknown)]!r}. "
                f"It has: {', '.join(filter(None, known.values())) or 'no names'}."
            )
        return replace(self, arms=tuple(arm for arm in self.arms if arm.group.casefold() in wanted))


def bundled_studies() -> dict[str, Path]:
    """A wheel carries them in the package; a checkout has them in configs/."""
    here = Path(__file__).parent
    folder = here / "bundled" if (here / "bundled").is_dir() else here.parent.parent / "configs" / "studies"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def load_study(name: str, overrides: Mapping[str, Any] | None = None) -> Study:
    """`name` is a file, or a bundled study's name or number. `overrides` may hold keys of `data` too."""
    path = _locate(name)
    document, overrides = read_yaml(path, "strategy: [random, margin]"), dict(overrides or {})
    if isinstance(source := document.get("source"), str) and source not in BUILT_IN:
        document["source"] = str(path.parent / Path(source).expanduser())
    data = {key: overrides.pop(key) for key in SourceSettings.model_fields if key in overrides}
    if data and isinstance(given := document.get("data", {}), dict):
        document["data"] = given | data
    document |= overrides
    # A report gets passed around, and the folders of its author's machine are nobody's business.
    shown = {"source": Path(str(document["source"])).name} if document.get("source") else {}
    spelled = yaml.safe_dump(document | shown, sort_keys=False, allow_unicode=True, default_flow_style=None)

    own = {key: document.pop(key) for key in Config.model_fields if key in document}
    config = validated(Config, own, path.name)
    if config.data.seed_labels:
        raise AltextError(f"{path.name}: a study draws its own first labels, so leave seed_labels out.")
    arms: list[Arm] = []
    for number, group in enumerate(config.arms, 1):
        place = f"{path.name}, arms {group.get('name', number)!r}" if group else path.name
        arms += _expand(config, document | underscored(group), place, MOST_ARMS - len(arms))
    names = [arm.name for arm in arms]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise AltextError(f"{path.name} has two arms called {repeated[0]!r}. Give each group its own name.")
    return Study(path, config, tuple(arms), spelled)


def _locate(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    studies = bundled_studies()
    for stem, path in studies.items():
        if name.removesuffix(".yaml") in (stem, *stem.split("-", 1)):
            return path
    raise AltextError(f"There is no file or bundled study {name!r}. The bundled ones: {', '.join(studies)}.")


def _expand(config: Config, keys: dict[str, Any], place: str, room: int) -> list[Arm]:
    """Each list is an axis, and there is an arm for each combination."""
    kind = SETUPS[config.mode]
    group = validated(Group, {key: keys.pop(key) for key in Group.model_fields if key in keys}, place)
    for key in (*keys, compared := group.compare.replace("-", "_")):
        if key not in kind.model_fields:
            known = [*kind.model_fields, *Group.model_fields, *Config.model_fields]
            raise AltextError(f"{place}: {key} is not a setting of a {config.mode} study.{hint(key, known)}")
    axes = {key: value if isinstance(value, list) else [value] for key, value in keys.items()}
    if not 0 < (count := math.prod(map(len, axes.values()))) <= room:
        problem = f"a study has at most {MOST_ARMS:,} arms" if count else "a list of choices is empty"
        raise AltextError(f"{place}: {problem}.")

    found: list[tuple[dict[str, Any], Setup]] = []
    for values in product(*axes.values()):
        choices = dict(zip(axes, values, strict=True))
        setup = validated(kind, _defined(config, choices, place), place)
        if setup.is_ours:
            # Our classifier reads the text itself, so it runs once for all representations.
            choices["representation"] = OURS
            setup = setup.model_copy(update={"representation": Representation(use=OURS)})
        if all(choices != other for other, _ in found):
            found.append((choices, setup))

    varied = [key for key in axes if len({str(choices[key]) for choices, _ in found}) > 1]
    arms = []
    for choices, setup in found:
        parts = [group.name, *(_word(key, choices[key]) for key in varied if key != compared)]
        panel = " · ".join(dict.fromkeys(filter(None, parts)))
        line = _word(compared, choices[compared]) if compared in varied else ""
        arms.append(Arm(setup, group.name, panel, line or ("" if panel else setup.strategy.use), choices))
    baselines = {arm.panel: arm for arm in arms if str(arm.choices.get(compared)) == group.baseline}
    return [
        replace(arm, baseline=baseline.name)
        if (baseline := baselines.get(arm.panel, arm)) is not arm
        else arm
        for arm in arms
    ]


def _defined(config: Config, choices: Mapping[str, Any], place: str) -> dict[str, Any]:
    """The choices, with each name that the file defines replaced by its definition."""
    defined = dict(choices)
    for key in DEFINED_IN.keys() & choices.keys():
        if not isinstance(choices[key], str):
            raise AltextError(
                f"{place}: {key} takes names. Define one with settings under {DEFINED_IN[key]}."
            )
        defined[key] = getattr(config, DEFINED_IN[key]).get(choices[key], choices[key])
    if isinstance(strategy := defined.get("strategy"), StrategySetup):
        members = tuple(config.classifiers.get(member.use, member) for member in strategy.committee)
        defined["strategy"] = strategy.model_copy(update={"committee": members})
    return defined


def _word(key: str, value: Any) -> str:
    return str(value) if key in SELF_EXPLAINING else f"{key.replace('_', ' ')} {value}"


def validated(kind: type[Model], values: Mapping[str, Any], place: str) -> Model:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
    path = list(map(str, problem["loc"]))
    key = ".".join(path)
    if path[:1] == ["initial"] and len(path) > 1:
        key, problem["msg"] = "initial", "expected a number of labels, a share between 0 and 1, or 'all'"
    models = kind, SourceSettings, Representation, StrategySetup, Blobs
    known = [name for model in models for name in model.model_fields]
    raise AltextError(f"{place}: {wording(problem, key, known)}")
