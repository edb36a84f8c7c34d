"""Tables 1 and 2 of Jang et al., "DriftWatch", and its trial of prompt consistency."""

import time

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from textdrift import Baseline, Recipe
from textdrift._baseline.detectors.base import Features, Training, entropy
from textdrift._baseline.encoders.hub import ENGLISH
from textdrift._papers.finetuned import FinetunedEntropy
from textdrift._papers.prompts import PromptConsistency
from textdrift._progress import silent

from .. import tasks
from ..table import table
from . import plots

REMOVED = ("World", "Sports", "Business", "Sci/Tech")
TESTED = 1_000
SPLITS = (300, 301, 302)  # the defaults were chosen on others
SMALL_ENSEMBLE = Recipe(ensemble_model="google/bert_uncased_L-2_H-128_A-2", epochs=1, learning_rate=5e-4)


def _is_new(task: tasks.Task) -> np.ndarray:
    return np.arange(len(task.same) + len(task.new)) >= len(task.same)


def _training(task: tasks.Task, recipe: Recipe) -> Training:
    """The whole reference, as the paper trains on it. `fit` would keep half of it back for calibration."""
    classes = np.unique(task.labels, return_inverse=True)[1]
    features = Features(task.reference, None, None, None)
    return Training(features, [classes], None, None, None, task.labels, recipe, np.random.default_rng(0), silent)


def covariate() -> Figure:
    task = tasks.task("+fashion", SPLITS[0], most=TESTED)
    texts = task.same + task.new + tasks.task("+restaurant", SPLITS[0], most=TESTED).new
    mixes = [np.r_[:TESTED, start : start + TESTED] for start in (TESTED, 2 * TESTED)]
    paper = Baseline.fit(task.reference, preset="paper").score(texts)
    static = Baseline.fit(task.reference).score(texts)
    transformer = Baseline.fit(task.reference, encoder=ENGLISH).score(texts)
    methods = {
        "Literal: semantic": (paper.detectors["vae"], None),
        "Literal: syntactic": (paper.detectors["syntactic"], None),
        "Literal: both": (paper, None),
        "Literal detectors, p ≤ 0.01": (paper, 0.01),
        "Literal detectors, p ≤ 0.05": (paper, 0.05),
        "Linear VAE alone, p ≤ 0.01": (transformer.detectors["vae"], 0.01),
        "Deep VAE alone, p ≤ 0.01": (paper.detectors["vae"], 0.01),
        "Default, p ≤ 0.01": (static, 0.01),
        "Default, p ≤ 0.05": (static, 0.05),
        "Transformer encoder, p ≤ 0.01": (transformer, 0.01),
        "Transformer encoder, p ≤ 0.05": (transformer, 0.05),
    }
    accuracy, rows = {"Published: both": [96.32, 82.08]}, []
    for name, (scores, level) in methods.items():
        flagged = scores.drifted if level is None else scores.p_value <= level
        accuracy[name] = [100 * balanced_accuracy_score(_is_new(task), flagged[mix]) for mix in mixes]
        areas = [f"{roc_auc_score(_is_new(task), scores.score[mix]):.3f}" for mix in mixes]
        rows.append([name, *(f"{value:.1f}" for value in accuracy[name]), *areas, f"{flagged[:TESTED].mean():.1%}"])
    header = ["", *tasks.FAR, *(f"AUROC {mix}" for mix in tasks.FAR), "Insurance flagged"]
    table("DriftWatch table 1: balanced accuracy", header, rows)
    shown = {name: values for name, values in accuracy.items() if name.endswith(("both", "0.01")) and "VAE" not in name}
    return plots.bars("Balanced accuracy", tasks.FAR, shown, chance=50)


def _area(task: tasks.Task, scores: np.ndarray) -> float:
    return roc_auc_score(_is_new(task), scores)


def concept() -> Figure:
    areas = {"Published: single": [0.810, 0.649, 0.821, 0.791], "Published: ensemble": [0.850, 0.693, 0.840, 0.802]}
    accuracies = []
    for removed in REMOVED:
        task = tasks.task(removed, SPLITS[0], most=TESTED)
        members = FinetunedEntropy.fit(_training(task, SMALL_ENSEMBLE)).probabilities(task.same + task.new)
        predicted = np.unique(task.labels)[members.mean(axis=0).argmax(axis=1)]
        accuracies.append(f"{np.mean(predicted[:TESTED] == task.same_labels):.1%}")
        methods = {
            "Literal: single": [_area(task, scores) for scores in entropy(members)],
            "Literal: ensemble": [_area(task, entropy(members.mean(axis=0)))],
        }
        splits = [tasks.task(removed, split) for split in SPLITS]
        for name, encoder in (("Default", "static"), ("Transformer encoder", ENGLISH)):
            fits = ((one, Baseline.fit(one.reference, one.labels, encoder=encoder)) for one in splits)
            methods[name] = [_area(one, baseline.score(one.same + one.new).score) for one, baseline in fits]
        for name, runs in methods.items():
            areas.setdefault(name, []).append(np.mean(runs))
        print(f"{removed}, default, by split: {np.round(methods['Default'], 3)}", flush=True)
    rows = [[name, *(f"{area:.3f}" for area in (*values, np.mean(values)))] for name, values in areas.items()]
    table("DriftWatch table 2: AUROC", ["Removed", *REMOVED, "Mean"], [*rows, ["Ensemble's accuracy", *accuracies, ""]])
    return plots.bars("AUROC", [f"{removed} removed" for removed in REMOVED], areas, chance=0.5)


def prompts() -> None:
    task = tasks.task("Business", 0, size=800, most=75)
    detector = PromptConsistency.fit(_training(task, Recipe()))
    started = time.process_time()
    scores = detector(Features(task.same + task.new, None, None, None))
    rate = len(scores) / (time.process_time() - started)
    asked = zip(detector.answers(task.same[:30]), task.same_labels, strict=False)
    right = np.mean([answer == label.casefold() for answers, label in asked for answer in answers])
    agree = [f"{np.mean(scores[rows] == 0):.0%}" for rows in (~_is_new(task), _is_new(task))]
    header = ["AUROC", "Right answers, known classes", "Unanimous, known", "Unanimous, new", "Texts a core-second"]
    row = [f"{roc_auc_score(_is_new(task), scores):.2f}", f"{right:.0%}", *agree, f"{rate:.1f}"]
    table("Prompt consistency, Business removed", header, [row])
