import numpy as np
import pytest

from textdrift._arrays import unit_rows
from textdrift._baseline.grouping import group
from textdrift._baseline.tuning import UNLABELLED


def classes_of(count, size, rng):
    labels = np.repeat(np.arange(count), size)
    points = rng.normal(size=(count, 64))[labels] + 0.3 * rng.normal(size=(len(labels), 64))
    return unit_rows(points.astype(np.float32)), labels


@pytest.mark.parametrize("count", [2, 256, 257, 1_000])
def test_any_number_of_classes_is_used_if_the_text_predicts_them(count):
    rng = np.random.default_rng(count)
    points, labels = classes_of(count, max(6, 200 // count), rng)
    topics, _, classes = group(points, labels, UNLABELLED, rng)
    assert classes == count
    assert len(set(topics)) == min(count, 256)
    assert len(set(zip(labels, topics, strict=True))) == count
    assert group(points, rng.permutation(labels), UNLABELLED, rng).classes == 0


def test_a_label_that_fewer_than_five_messages_have_is_no_class():
    rng = np.random.default_rng(0)
    points, labels = classes_of(3, 50, rng)
    labels[:4], labels[50:55] = 3, 4
    points[50:55] *= -1
    assert group(points, labels, UNLABELLED, rng).classes == 4
