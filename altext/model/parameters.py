"""Every number that shapes a model. `benchmarks/ablation.py` turns each mechanism off through these."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SampleParameters:
    """The unlabelled reviews that a model learns from."""

    size: int = 20_000
    characters: int = 50_000_000
    """With long texts there are fewer, so that memory is bounded."""
    fewest: int = 100
    """While the sample is smaller, labelled texts help to stand for the stream."""
    reference: int = 300
    """The latest so many set the scale of the skim reader's scores."""
    read_share: float = 0.125
    """This much of the `close_read` share is read at random, to show the close reader the whole stream."""
    first_reads: int = 2000
    """Until that gives `close_read` times this many, the first reviews are read too."""
    most_reads: int = 600
    fragment_shares: tuple[float, float] = (0.25, 0.4)
    """The text model reads the stream's language if fewer of its tokens are broken words than the first of
    these shares, and does not from the second. English has up to a fifth."""


@dataclass(frozen=True)
class LabelParameters:
    """The labels that a model learns from."""

    most: int = 20_000
    """Beyond this, the oldest stay in the log but leave the model, so that memory is bounded."""
    most_read: int = 5000
    """The close reader learns from the latest so many."""
    kept_of_each_class: int = 20
    """However old they are, so many of each class's latest stay in the window, if half of it holds them."""


@dataclass(frozen=True)
class OldLabelParameters:
    """Whether the labels from before a drift still hold."""

    fitted: int = 1000
    tested: int = 150
    """A model of the last `fitted` old labels predicts the first `tested` new ones."""
    kappa: float = 0.5
    """The agreement beyond chance that sound labels would reach."""
    proof: float = 4.0
    """The log-likelihood ratio at which they are believed."""
    renaming_lead: float = 1.5
    """A class keeps its name unless another leads by more labels than this."""


@dataclass(frozen=True)
class TopicParameters:
    count: int = 8
    spare: int = 4
    """Finding a few more than are used makes the iteration converge sooner."""
    iterations: int = 8
    further_iterations: int = 1
    """Where a running learner goes on from its earlier topics."""
    fewest_reviews: int = 400
    reviews: int = 3000
    """They are found in the latest so many."""
    least_frequency: float = 4.0
    least_share: float = 0.003
    """A gram takes part if more reviews hold it than `least_frequency`, and than this share."""
    weight: float = 0.2**0.5
    """The length of a review's topics, beside its grams' length of one."""
    full_weight_reviews: int = 2000
    full_weight_grams: int = 400
    least_grams: int = 100
    """Topics count for less with fewer reviews or shorter ones, and not at all below this mean length."""


@dataclass(frozen=True)
class SkimParameters:
    embedding_weight: float = 0.7
    """The length of a review's mean token vector, beside its grams' length of one."""
    penalty: float = 1.0
    archive_penalty: float = 0.5
    """The window's penalty grows by this for each window's worth of older labels."""
    archive_iterations: int = 20


@dataclass(frozen=True)
class BayesParameters:
    weight: float = 1.0
    """Beside the ridge's weight of one."""
    full_weight_reviews: int = 1000
    half_weight_labels: int = 5000
    """With this many labels, guesses have half as much to add."""
    sharpness: float = 2.0
    """Turns the ridge's scores into the probabilities that it learns from."""
    smoothing: float = 2.0
    echo_labels: float = 20.0
    """With this many labels for each class, it has half its weight in placing the window's own labels."""
    held_out_of: int = 5
    """One review in so many, up to a sample's `reference`, sets the scale and teaches nothing."""
    most_grams: int = 100_000
    most_weights: int = 2**23
    """It keeps the commonest grams alone, and with many classes fewer, to stay within these."""
    least_spread: float = 0.02
    """Without this, the faint evidence of the first few guesses would be blown up to full size."""


@dataclass(frozen=True)
class CloseParameters:
    penalty: float = 3.0
    weights: tuple[float, float] = (0.1, 0.75)
    """Its weight beside the skim reader, in a language that it does not read and in one that it does."""
    pseudo_labels: int = 600
    """Its guesses on so many reviews train the skim reader too, if it reads their language."""
    evenness: float = 1.0
    """How far each class's scores are brought to the same spread. Ridge regression shrinks those of a class
    with few labels, which the others then mask."""
    cluster_weight: float = 0.5
    """Of a second fit on its own guesses, which pulls each class towards the crowd that lies near it."""
    cluster_sharpness: float = 3.0
    cluster_penalty: float = 4.0
    cluster_reviews: int = 100
    """With fewer unlabelled reviews than this, that fit counts for less."""


@dataclass(frozen=True)
class NameParameters:
    labels: float = 10.0
    correlation: float = 0.7
    """Class names count as so many `labels`, which correlate with them this well."""


@dataclass(frozen=True)
class ParzenParameters:
    bandwidth: float = 0.5
    prior_labels: float = 40.0
    """The scores' own opinion counts as this many labels, and so decides where the window is thin."""
    slope: float = 2.0
    """Turns scores into that opinion's log-odds."""
    offset_penalty: float = 2.0
    offset_steps: int = 8
    """Scores are centred on the stream, so a rare class needs an offset: a logistic fit on the window."""


@dataclass(frozen=True)
class CalibrationParameters:
    most_power: float = 1.35
    few_labels: float = 3.0
    """Before any evidence, n labels for each class give `most_power` * sqrt(n / (n + few_labels))."""
    skim_saturation: float = 3.0
    close_saturation: float = 11.0
    saturation_growth: float = 0.16
    """A lead in log-odds counts for less and less beyond about these, times (classes / 2) to that power."""
    name_salience: tuple[float, float] = (1.2, 2.1)
    name_power: float = 0.85
    """Class names alone give from none to all of this power, as their salience rises between those two."""
    spread: float = 0.2
    """How far the logarithm of the right power is expected to lie from that first guess."""
    latest: int = 500
    """The evidence comes from the latest so many labels."""
    floor_errors: float = 3.0
    floor_labels: float = 30.0
    """With n labels, floor_errors / (n + floor_labels) of the probability is shared evenly."""
    floor_errors_per_class: float = 0.25
    """Each class beyond two adds this to those errors, and one to those labels."""
    label_noise: float = 0.01
    """One wrong label must not be able to sink a confident model."""


@dataclass(frozen=True)
class ModelParameters:
    sample: SampleParameters = SampleParameters()
    labels: LabelParameters = LabelParameters()
    old_labels: OldLabelParameters = OldLabelParameters()
    topics: TopicParameters = TopicParameters()
    skim: SkimParameters = SkimParameters()
    bayes: BayesParameters = BayesParameters()
    close: CloseParameters = CloseParameters()
    names: NameParameters = NameParameters()
    parzen: ParzenParameters = ParzenParameters()
    calibration: CalibrationParameters = CalibrationParameters()


DEFAULTS = ModelParameters()
