import shutil

import numpy as np
import pytest
from huggingface_hub import snapshot_download
from sklearn.metrics import roc_auc_score

from textdrift import Baseline, ModelError
from textdrift._arrays import unit_rows
from textdrift._baseline.encoders import hub
from textdrift._baseline.encoders.transformer import Transformer, TransformerEncoder
from textdrift._storage.model import TransformerEncoderState
from textdrift._text import lexer
from textdrift._text.steady import steady


@pytest.fixture(scope="module")
def words():
    return lexer.Lexer(hub.ModelFiles(hub.ENGLISH).tokenizer_json)


def test_word_by_word_gives_the_tokenizers_own_ids(words, corpus):
    texts = [text for text in corpus.reference if all(steady(word) == word for word in text.split())]
    assert len(texts) > 500
    expected = [token for text in texts for token in words.tokenizer.encode(text, add_special_tokens=False).ids]
    for _ in ("cold", "cached"):
        assert words.tokenizer_ids[words(texts).ids].tolist() == expected


def test_texts_that_the_tokenizer_cannot_read_are_told_apart(words):
    assert len(set(words(["สวัสดีครับ ขอบคุณ", "พัสดุยังไม่มา ช่วยด้วย", "ขอคืนเงิน ได้ไหม"]).fingerprint)) == 3


def test_our_graphs_agree_with_a_published_onnx_export(words, corpus):
    folder = snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=["*.json", "onnx/model.onnx"])
    tokens = words([*corpus.reference[:200], " ".join(corpus.reference[:40])])
    ours, published = (
        TransformerEncoder(TransformerEncoderState(name, None))(tokens) for name in (hub.ENGLISH, folder)
    )
    assert (ours * published).sum(axis=1).min() > 0.9999
    rough = Transformer(hub.ModelFiles(hub.ENGLISH), words, rough=True).embed(
        words.tokenizer_ids[tokens.ids], tokens.starts
    )
    assert (unit_rows(rough) * published).sum(axis=1).mean() > 0.99


def test_the_transformer_encoder_scores_alike_in_any_batch(corpus, tmp_path):
    Baseline.fit(corpus.reference[:500], corpus.labels[:500], encoder=hub.ENGLISH).save(tmp_path / "b")
    baseline = Baseline.load(tmp_path / "b")
    texts = corpus.held_out[:100] + corpus.novel[:100]
    scores = baseline.score([*texts, "a long one " * 500]).score[:-1]
    assert roc_auc_score([0] * 100 + [1] * 100, scores) > 0.88
    np.testing.assert_allclose([baseline.score([text]).score[0] for text in texts[:20]], scores[:20], atol=1e-4)


def test_a_folder_that_is_changed_damaged_or_gone_is_refused(tmp_path):
    folder = tmp_path / "model"
    shutil.copytree(hub.ModelFiles(hub.ENGLISH).weights("model.safetensors").parent, folder)
    fitted = hub.ModelFiles(str(folder))
    (folder / "README.md").write_text("Notes do not count.")
    assert hub.ModelFiles(fitted.address, fitted.revision).revision == fitted.revision
    with (folder / "model.safetensors").open("r+b") as weights:
        weights.seek(-4, 2)
        weights.write(b"1234")
    with pytest.raises(ModelError, match="has changed since the fit"):
        hub.ModelFiles(fitted.address, fitted.revision)
    (folder / "tokenizer.json").write_text("version 1")
    with pytest.raises(ModelError, match=r"tokenizer\.json is damaged"):
        hub.ModelFiles(str(folder))
    shutil.rmtree(folder)
    with pytest.raises(ModelError, match="no model folder"):
        hub.ModelFiles(fitted.address, fitted.revision)
