import huggingface_hub
import numpy as np
import pytest

from textdrift._baseline.encoders import bert_graph, hub
from textdrift._baseline.encoders.transformer import Transformer
from textdrift._baseline.encoders.vocabulary import embed_each, embed_each_cached
from textdrift._text.lexer import Lexer

IDS = np.arange(2_000, 2_200, dtype=np.int32)


@pytest.fixture(scope="module")
def teacher():
    files = hub.ModelFiles(hub.ENGLISH)
    return files, Transformer(files, Lexer(files.tokenizer_json), rough=True)


@pytest.fixture
def cache(teacher, tmp_path, monkeypatch):
    real, folder = huggingface_hub.cached_assets_path, tmp_path / "assets"
    monkeypatch.setattr(huggingface_hub, "cached_assets_path", lambda *names: real(*names, assets_dir=folder))
    return folder


def was_computed(files, transformer, ids=IDS):
    """Also checks that the result is exactly that of no cache."""
    steps = []
    found = embed_each_cached(files, transformer, ids, lambda *step: steps.append(step))
    np.testing.assert_array_equal(found, embed_each(transformer, ids))
    return bool(steps)


def test_the_second_time_is_read_from_disk_and_damage_is_repaired(teacher, cache):
    assert was_computed(*teacher)
    assert not was_computed(*teacher)
    (entry,) = (path for path in cache.rglob("*") if path.is_file())
    whole = entry.read_bytes()
    for damaged in (b"", whole[:-100], whole[:-100] + bytes(100)):
        entry.write_bytes(damaged)
        assert was_computed(*teacher)
        assert entry.read_bytes() == whole


def test_other_tokens_or_other_arithmetic_replace_the_entry(teacher, cache):
    files, rough = teacher
    assert was_computed(files, rough)
    assert was_computed(files, rough, IDS + 1)
    assert was_computed(files, Transformer(files, Lexer(files.tokenizer_json)), IDS + 1)
    assert sum(path.is_file() for path in cache.rglob("*")) == 1


def test_a_teacher_s_graph_is_built_once_for_each_revision(teacher, cache, monkeypatch):
    (files, expected), build, builds = teacher, bert_graph.build, []
    monkeypatch.setattr(bert_graph, "build", lambda *arguments: builds.append(1) or build(*arguments))
    lexer = Lexer(files.tokenizer_json)
    for _ in range(2):
        transformer = Transformer(files, lexer, rough=True)
        np.testing.assert_array_equal(embed_each(transformer, IDS), embed_each(expected, IDS))
    assert len(builds) == 1
    monkeypatch.setattr(files, "revision", "another")
    Transformer(files, lexer, rough=True)
    assert len(builds) == 2


def test_a_cache_that_cannot_be_written_is_done_without(teacher, cache):
    cache.write_text("A file stands where the folder would be.")
    assert was_computed(*teacher)
    cache.unlink()
    assert was_computed(*teacher)
    (entry,) = (path for path in cache.rglob("*") if path.is_file())
    entry.unlink()
    entry.mkdir()
    assert was_computed(*teacher)
