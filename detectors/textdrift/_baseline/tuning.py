"""Every number of the default encoder and detectors that was chosen by measurement.

`python -m benchmarks.tuning.detectors search` fits them, and `check` reports on tasks that the search never sees.
A baseline stores what scoring needs of them, so a change here moves no stored baseline's scores.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """The docstring of each encoder or detector has the formula in which these stand."""

    # The static encoder
    vocabulary_weight: float = 0.3
    """Of the vocabulary's covariance, beside the reference's moments, in choosing the table's axes."""
    half_weight_frequency: float = 0.0083
    """A token this frequent in the language counts half."""
    centring: float = 0.8
    """How much of the mean token's embedding is taken from each."""
    map_ridge: float = 1.0
    table_ridge: float = 2.5
    encoder_share: float = 0.2
    """Of the static encoder's embedding, beside the teacher's, in what the detectors learn from."""

    # Topics and the kernel
    clusters: int = 12
    """The topics of a reference without labels."""
    fine_clusters: int = 170
    """What the metric of such a reference learns to tell apart."""
    stretch: float = 0.6
    """With many classes the search would take 0.35, which gains 0.0004 on its own tasks and loses on the others."""
    left_out_weight: float = 0.7
    sharpness: float = 3.0
    prototypes: int = 512
    dimensions: int = 96
    """Of the prototypes. Times their number, it sets the cost of scoring; `sizes` shows what others would detect."""

    # `syntactic`
    function_frequency: float = 0.0017
    """A token this frequent in the language is halfway to being a function word."""
    reference_share: float = 0.35
    """Of the whole reference, beside the language, in a token's expected count."""
    count_weight: float = 0.7
    added_count: float = 0.03
    added_expectation: float = 0.12
    ratio_floor: float = 0.05
    neutral_words: float = 2.0
    """Added to a text's content words, so that one or two of them make no extreme mean."""
    shortness_deviations: float = 1.5
    """What a text gains, in standard deviations, for each factor of e by which it is too short."""
    rival: float = 0.0
    symbol_content: float = 0.3
    symbol_discount: float = 1.0
    familiar_discount: float = 0.1
    function_credit: float = 0.0

    # `vae`
    latent: int = 48

    # `entropy`
    regressors: int = 256
    """How many of the prototypes it reads. Times the topics, they set its cost."""
    ridge: float = 0.2
    evenness: float = 1.0

    # `neighbours`
    density_weight: float = 0.1
    focus_weight: float = 0.42
    focus_discount: float = 0.8
    subjects: int = 64
    """Of the language at large. Each adds to the cost of scoring as much as three prototypes do."""
    subject_weight: float = 0.03

    # The fused score, in which `neighbours` has a weight of 1
    syntactic_weight: float = 1.5
    vae_weight: float = 0.03
    entropy_weight: float = 0.06

    def fusion_weight(self, detector: str) -> float:
        """The published detectors are not tuned. They count alike, and half as much as `neighbours`."""
        tuned = {"syntactic": self.syntactic_weight, "vae": self.vae_weight, "entropy": self.entropy_weight}
        return {**tuned, "neighbours": 1.0}.get(detector, 0.5)


UNLABELLED = Tuning()
FINE = replace(
    UNLABELLED,
    encoder_share=0.5,
    left_out_weight=0.5,
    sharpness=2.4,
    symbol_discount=0.2,
    familiar_discount=0.3,
    regressors=512,
    evenness=1.7,
    density_weight=0.34,
    focus_weight=0.49,
    focus_discount=0.68,
    subject_weight=0.0,  # a new intent is on the subject of the known ones
    syntactic_weight=1.7,
    entropy_weight=0.88,
)
"""For many classes, such as the intents of a support bot. A new one is much like a known one."""
CROWDED = replace(FINE, entropy_weight=1.5)
"""Among dozens of classes this gains 0.002 on new intents. Among 15 it loses 0.006, and more on unrelated texts."""
BROAD = replace(
    UNLABELLED,
    encoder_share=0.3,
    stretch=2.6,  # the mean is the same as at 1.5, and the weakest task gains
    left_out_weight=0.41,
    sharpness=0.82,  # the search would go on to 0.48, for 0.0004, where the kernel is all but linear
    prototypes=256,
    dimensions=64,
    rival=0.3,
    symbol_discount=2.5,
    familiar_discount=0.05,
    function_credit=0.35,  # it gains 0.002 on a near subject, and loses 0.01 on unrelated texts in a chattier style
    density_weight=2.4,
    focus_discount=0.32,
    subject_weight=0.13,
    syntactic_weight=1.0,
    vae_weight=0.21,  # with this and the next, the search would gain 0.0008, at the cost of the weakest task
    entropy_weight=0.17,
)
"""For a few classes. A new one lies between them, or outside them all."""

_MOST_BROAD_CLASSES = 6  # twice the three that `BROAD` is fitted on; `FINE` is fitted on 15, 58 and 150
_FEWEST_CROWDED_CLASSES = 30  # the geometric mean of 15 and 58


def tuning_for(classes: int, is_static: bool) -> Tuning:
    """`classes` is 0 for a reference without labels that its texts predict."""
    many = CROWDED if classes >= _FEWEST_CROWDED_CLASSES else FINE
    tuning = UNLABELLED if not classes else BROAD if classes <= _MOST_BROAD_CLASSES else many
    # Beside a transformer, a larger kernel costs next to nothing.
    larger = replace(tuning, prototypes=2_048, regressors=2_048 if tuning is many else 512, dimensions=1_024)
    return tuning if is_static else larger
