"""Fit the numbers in textdrift/_baseline/tuning.py: `python -m benchmarks.tuning.detectors COMMAND`.

search  moves one number at a time while the mean AUROC on the tuning tasks rises, and prints the result.
check   fits whole baselines on other splits of those tasks, and on the tasks that the search never sees.
sizes   sets the kernel's size against AUROC and the time to score.
skill   shows how well texts predict topics, and how well ratings.
"""

import argparse
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from functools import cache
from itertools import product

import numpy as np
from sklearn.metrics import roc_auc_score

from textdrift import Baseline, Recipe
from textdrift._arrays import unit_rows
from textdrift._baseline import grouping
from textdrift._baseline import tuning as tunings
from textdrift._baseline.detectors.base import Features, Training
from textdrift._baseline.detectors.catalogue import CATALOGUE
from textdrift._baseline.detectors.kernel import Kernel
from textdrift._baseline.encoders.encoded import Encoded
from textdrift._baseline.encoders.hub import ENGLISH, ModelFiles
from textdrift._baseline.encoders.teaching import embed_reference
from textdrift._baseline.recipe import DEFAULT_DETECTORS, STATIC, make_plan
from textdrift._baseline.reference import number
from textdrift._baseline.tuning import Tuning
from textdrift._progress import silent
from textdrift._text.lexer import Lexer

from .. import memo, tasks
from ..table import table

TESTED = 2_000
UNRELATED = ("restaurant_reviews", "fashion_reviews")
"""Short texts and long ones, so that length alone tells nothing."""
UNRELATED_WEIGHT = 0.2
"""Of the AUROC on texts from another data set, so that sharper eyes for a near subject cost none for a far one."""
STEP = 1.7
LEAST_GAIN = 0.0002
"""Of the mean AUROC. A smaller one is as likely to be the luck of these splits."""

PRIOR = ("vocabulary_weight", "half_weight_frequency", "centring")
ENCODER = (*PRIOR, "map_ridge", "table_ridge")
SYNTACTIC = (
    *("function_frequency", "reference_share", "count_weight", "added_count", "added_expectation", "ratio_floor"),
    *("neutral_words", "shortness_deviations", "symbol_content"),
)
GROUPS = ("clusters", "fine_clusters")
KERNEL = ("encoder_share", "stretch", "left_out_weight", "sharpness")
DISCOUNTS = ("symbol_discount", "familiar_discount", "function_credit")
NEIGHBOURS = ("density_weight", "focus_weight", "focus_discount", "subject_weight")
FUSION = ("syntactic_weight", "vae_weight", "entropy_weight")
SHARED = (*ENCODER, "latent", *SYNTACTIC)
OWN = {
    "UNLABELLED": (*NEIGHBOURS, *FUSION, *DISCOUNTS, *KERNEL, *GROUPS),
    "FINE": (*NEIGHBOURS, *FUSION, *DISCOUNTS, *KERNEL, "ridge", "evenness"),
    "BROAD": (*NEIGHBOURS, *FUSION, *DISCOUNTS, *KERNEL, "rival", "ridge", "evenness"),
}
SHARES = ("centring", "encoder_share", "reference_share", "rival", "focus_discount")
PLACING = (*ENCODER, *GROUPS, *KERNEL, "prototypes", "dimensions")
READS = {
    "syntactic": ("vocabulary_weight", "clusters", *SYNTACTIC, *DISCOUNTS, "rival"),
    "vae": (*ENCODER, "encoder_share", "latent"),
    "entropy": (*PLACING, "regressors", "ridge", "evenness"),
    "neighbours": (*PLACING, *NEIGHBOURS, "subjects"),
}


class Case:
    """One task, for which one model is fitted on the whole reference. Each step is redone only if its numbers move."""

    def __init__(self, name: str, split: int, size: int, labelled: bool, encoder: str = STATIC) -> None:
        self.task = task = tasks.task(name, split, size, most=TESTED)
        self.labels = number(task.labels) if labelled else np.full(size, -1)
        unrelated = [row["text"] for data in UNRELATED for row in tasks.rows(data)[: TESTED // 8]]
        self.kind = np.repeat(["same", "new", "unrelated"], [len(task.same), len(task.new), len(unrelated)])
        self.weight = 0.5 if name in tasks.NEWS else 1.0  # four tasks share that data set
        self.plan = make_plan(None, encoder, Recipe(), labelled, False)
        self.files, self.lexer = _teacher()
        self.tested = self.lexer(task.same + task.new + unrelated)
        self.kept: dict[str, dict[tuple, object]] = {}

    def step(self, name: str, tuning: Tuning, reads: Iterable[str], compute: Callable):
        """Keep the last three results: the best so far, and a step to each side."""
        results, key = self.kept.setdefault(name, {}), tuple(getattr(tuning, field) for field in reads)
        results[key] = results.pop(key) if key in results else compute(tuning)
        if len(results) > 3:
            del results[next(iter(results))]
        return results[key]

    def embedded(self, tuning: Tuning):
        texts, no_keys = self.task.reference, np.full(len(self.labels), -1)
        arguments = self.files, self.lexer, texts, no_keys, {"en": 1.0}, self.plan, silent
        return self.step("embedded", tuning, PRIOR, lambda _: embed_reference(*arguments, tuning))

    def _grouping(self, tuning: Tuning):
        return grouping.group(self.embedded(tuning).embedding, self.labels, tuning, np.random.default_rng(0))

    def _encoder(self, tuning: Tuning):
        encoder = self.embedded(tuning).fit_encoder(np.arange(len(self.labels)), tuning)
        return encoder, encoder.encode(self.tested)

    def _placed(self, tuning: Tuning):
        """Return the topics, and the features of the reference and of the tested texts."""
        embedded, (encoder, tested) = self.embedded(tuning), self.step("encoder", tuning, ENCODER, self._encoder)
        topics, fine, _ = self.step("grouping", tuning, ["vocabulary_weight", *GROUPS], self._grouping)
        taught = embedded.to_learn_from(encoder, np.arange(len(self.labels)), tuning)
        kernel = Kernel.fit(taught.embedding, fine, tuning, np.random.default_rng(0))
        return topics, Features([], embedded.tokens, taught, kernel), Features([], self.tested, tested, kernel)

    def fitted(self, name: str, tuning: Tuning):
        """Return the detector, and the tested texts' features."""
        topics, taught, tested = self.step("placed", tuning, PLACING, self._placed)
        embedded = self.embedded(tuning)
        training = Training(taught, topics, tuning, embedded.language, embedded.is_word, [], Recipe(), None, silent)
        if name == "neighbours" and tuning.subject_weight:
            training = replace(
                training, subjects=self.step("subjects", tuning, [*PRIOR, "subjects"], embedded.subjects)
            )
        return CATALOGUE[name].detector.fit(training), tested

    def auroc(self, tuning: Tuning, against: str = "new") -> float:
        def raw_scores(name: str) -> np.ndarray:
            detector, features = self.fitted(name, tuning)
            return detector(features)

        fused, is_same = 0, self.kind == "same"
        for name in DEFAULT_DETECTORS:
            raw = self.step(name, tuning, READS[name], lambda _, name=name: raw_scores(name))
            fused += tuning.fusion_weight(name) * raw / raw[is_same].std()
        compared = is_same | (self.kind == against)
        return roc_auc_score(~is_same[compared], fused[compared])

    def merit(self, tuning: Tuning) -> float:
        return (1 - UNRELATED_WEIGHT) * self.auroc(tuning) + UNRELATED_WEIGHT * self.auroc(tuning, "unrelated")


@cache
def _teacher() -> tuple[ModelFiles, Lexer]:
    files = ModelFiles(ENGLISH)
    return files, Lexer(files.tokenizer_json)


def _cases() -> dict[str, list[Case]]:
    unlabelled = [(name, 1, 4_000) for name in tasks.ALL if name != "+fashion"] + [(tasks.DEMO, 1, 1_000)]
    # Which intents are left out matters more than anything else, so banking has several splits.
    fine = [*(("banking", split, 6_000) for split in range(4)), ("CLINC", 0, 6_000), ("CLINC", 1, 2_000)]
    return {
        "UNLABELLED": [Case(*task, labelled=False) for task in unlabelled],
        "FINE": [Case(*task, labelled=True) for task in (*fine, (tasks.DEMO, 0, 1_000))],
        "BROAD": [Case(name, 0, 6_000, labelled=True) for name in tasks.NEWS],
    }


def _moved(field: str, value: float, factor: float) -> float:
    """A share moves by its odds. Values keep two digits."""
    moved = value * factor / (1 - value + value * factor) if field in SHARES else value * factor
    return round(moved) if field in (*GROUPS, "latent") else float(f"{moved:.2g}")


def search(options: argparse.Namespace) -> None:
    cases = _cases()
    best = {kind: getattr(tunings, kind) for kind in cases}

    def mean_merit(candidate: dict[str, Tuning]) -> float:
        pairs = [(case.merit(tuning), case.weight) for kind, tuning in candidate.items() for case in cases[kind]]
        merits, weights = zip(*pairs, strict=True)
        return float(np.average(merits, weights=weights))

    def climb(field: str, kinds: list[str]) -> None:
        reached = mean_merit({kind: best[kind] for kind in kinds})
        start = getattr(best[kinds[0]], field)
        for factor in (STEP, 1 / STEP):
            while True:
                value = _moved(field, getattr(best[kinds[0]], field), factor)
                candidate = {kind: replace(best[kind], **{field: value}) for kind in kinds}
                if (merit := mean_merit(candidate)) < reached + LEAST_GAIN:
                    break
                best.update(candidate)
                reached = merit
            if getattr(best[kinds[0]], field) != start:
                break
        print(f"{'+'.join(kinds)}: {field} {start} -> {getattr(best[kinds[0]], field)}, {reached:.4f}", flush=True)

    jobs = [(field, list(cases)) for field in SHARED]
    # The weights are cheap to move, and depend on all the rest, so they are fitted again at the end.
    jobs += [(field, [kind]) for kind, fields in OWN.items() for field in (*fields, *NEIGHBOURS, *FUSION)]
    for field, kinds in jobs:
        if not {field, *kinds} & set(options.skip):
            climb(field, kinds)
    values = {kind: asdict(tuning) for kind, tuning in best.items()}
    table("Fitted", ["", *values], [[field, *(row[field] for row in values.values())] for field in values["FINE"]])
    for kind, tuning in best.items():
        print(kind, *(f"{case.auroc(tuning):.3f}" for case in cases[kind]))


def sizes(_options: argparse.Namespace) -> None:
    cases, rows = _cases(), []
    for prototypes, dimensions in product([256, 512, 1_024], [64, 96]):
        sized = {kind: replace(getattr(tunings, kind), prototypes=prototypes, dimensions=dimensions) for kind in cases}
        areas = [np.mean([case.auroc(sized[kind]) for case in cases[kind]]) for kind in cases]
        detector, features = cases["FINE"][0].fitted("entropy", sized["FINE"])
        seconds = []
        for chunk in np.array_split(features.embedding[:3_584], 7) * 5:
            started = time.process_time()
            detector(replace(features, encoded=Encoded.of_directions(chunk)))
            seconds.append((time.process_time() - started) / len(chunk))
        rows.append([prototypes, dimensions, *(f"{area:.4f}" for area in areas), f"{1e6 * min(seconds):.1f}"])
    table("The kernel's size", ["Prototypes", "Dimensions", *cases, "`entropy` on banking, µs a text"], rows)


def skill(_options: argparse.Namespace) -> None:
    rows = []
    for name, size in product(("World", "banking", "CLINC", "+restaurant"), (1_000, 6_000)):
        case = Case(name, 0, size, labelled=True)
        embedding = case.embedded(tunings.UNLABELLED).embedding
        common = np.bincount(case.labels)[case.labels] >= grouping.FEWEST_AUTHORS
        classes = np.unique(case.labels[common], return_inverse=True)[1]
        points = unit_rows(embedding - embedding.mean(axis=0))[common]
        found = grouping.skill(classes, points, grouping.every_other(classes))
        rows.append(["Star ratings" if name in tasks.FAR else name, size, f"{found:.2f}"])
    table("How well the text predicts its label", ["Labels", "Texts", "Skill"], rows)


def check(options: argparse.Namespace) -> None:
    for title, names in (("Tuned tasks, on other splits", tasks.ALL), ("Untuned tasks", tasks.UNTUNED)):
        results = np.zeros((3, len(names), len(options.splits)))
        for (column, name), (layer, split) in product(enumerate(names), enumerate(options.splits)):
            task = tasks.task(name, split, most=3_000)
            labels = None if options.without_labels else task.labels
            scores = Baseline.fit(task.reference, labels, seed=split).score(task.same + task.new)
            is_new = np.arange(len(scores)) >= len(task.same)
            found, flagged = np.mean(scores.p_value[is_new] <= 0.05), scores.drifted[~is_new].mean()
            results[:, column, layer] = roc_auc_score(is_new, scores.score), found, flagged
        measures = zip(("AUROC", "New texts at p ≤ 0.05", "Known texts at p ≤ 0.01"), results.mean(axis=2), strict=True)
        rows = [[measure, *(f"{value:.3f}" for value in (*values, values.mean()))] for measure, values in measures]
        table(title, ["", *names, "Mean"], rows)


def main() -> None:
    commands = {command.__name__: command for command in (search, check, sizes, skill)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("--skip", nargs="*", default=["clusters"], help="search: numbers or tunings to leave alone")
    parser.add_argument("--splits", type=int, nargs="+", default=[100, 101], help="check: which")
    parser.add_argument("--without-labels", action="store_true", help="check: fit on the texts alone")
    options = parser.parse_args()
    memo.remember_embeddings()
    commands[options.command](options)


if __name__ == "__main__":
    main()
