"""Vocabulary: does one reference topic explain this text's content words?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from ..._arrays import Floats, one_hot
from ..._storage.model import SyntacticState
from ..encoders.static import token_weights
from .base import Features, SplitText, Training

_UNSEEN_IN_LANGUAGE = 1e-7  # a tenth of the frequency at which wordfreq's small lists end
_UNSEEN_SYMBOL = 1e-4  # wordfreq lists no symbols; at this frequency, a few thousand texts would hold one several times
_FAMILIAR_USES = 5  # from 1 to 5, AUROC is the same


@dataclass(frozen=True)
class Syntactic:
    """Minus the mean log ratio of a text's tokens in its best topic: `-max_t sum_w g_w l_wt / (sum_w g_w + n)`.

    It is DriftWatch's syntactic score (Jang et al., equation 1) as a likelihood ratio against a background (Ren et
    al. 2019), and for each topic apart. With the constants of `Tuning`:

    - `g_w`, the token's content, is near 0 for a function word and near 1 for a rare one; n is `neutral_words`.
      A number or a symbol has `symbol_content`, and the reference stands in for the language, whose lists lack it.
    - `r_wt = (count_weight c_wt + added_count) / (e_wt + added_expectation) + ratio_floor`, where c is the token's
      count in the topic, and e is the count that a blend of the language at large and the whole reference would give.
    - `l_wt = log r_wt - familiar_discount log(1 + c_w / 5)`, less `symbol_discount` for a number or a symbol. A word
      that the reference uses often and the topic never is better evidence than a rare one, which may be a misspelling.
    - Each word also adds `function_credit (1 - g_w)` to the sum, so a text that is dense in content counts for more.

    So a word that the reference never uses counts for more the commoner it is elsewhere. A text that is much shorter
    than the reference's gains by the log of how much, since it has few words to judge.
    """

    state: SyntacticState

    @cached_property
    def _table(self) -> Floats:
        return self.state.log_ratio.astype(np.float32)

    def __call__(self, features: Features) -> Floats:
        state, tokens = self.state, features.tokens
        sums = tokens.counts @ self._table
        by_topic, content = sums[:, :-1], sums[:, -1]
        best = by_topic.max(axis=1)
        if state.rival:
            second_best = np.partition(by_topic, -2, axis=1)[:, -2]
            best -= state.rival * second_best
        shortness = np.log(np.maximum(state.short / tokens.lengths, 1), dtype=np.float32)
        score: Floats = state.shortness_weight * shortness - best / (content + state.neutral_words)
        return score

    def blame(self, words: SplitText) -> Floats:
        """How badly the text's best topic explains each word: the sum of `g log(1 + 1 / r)` over its tokens."""
        rows = self._table[words.tokens.ids]
        by_topic, content = rows[:, :-1], rows[:, -1]
        best_topic = by_topic.sum(axis=0).argmax()
        log_ratio = by_topic[:, best_topic] / np.maximum(content, 1e-6)
        blame: Floats = np.add.reduceat(content * np.logaddexp(0, -log_ratio), words.tokens.starts[:-1])
        return blame

    @classmethod
    def fit(cls, training: Training) -> "Syntactic":
        tuning, tokens = training.tuning, training.features.tokens
        counts = tokens.counts.T @ one_hot(training.topics)
        uses, is_word = counts.sum(axis=1), training.is_word
        in_reference = uses / uses.sum()
        in_language = np.where(is_word, training.language + _UNSEEN_IN_LANGUAGE, in_reference + _UNSEEN_SYMBOL)
        background = tuning.reference_share * in_reference + (1 - tuning.reference_share) * in_language
        expected = background[:, None] * counts.sum(axis=0)
        ratio = (tuning.count_weight * counts + tuning.added_count) / (expected + tuning.added_expectation)
        discount = tuning.familiar_discount * np.log1p(uses / _FAMILIAR_USES) + tuning.symbol_discount * ~is_word
        log_ratio = np.log(ratio + tuning.ratio_floor) - discount[:, None].astype(np.float32)
        of_word = token_weights(training.language, tuning.function_frequency) ** 2
        content = np.where(is_word, of_word, tuning.symbol_content)[:, None]
        credit = tuning.function_credit * (1 - content) * is_word[:, None]
        table = np.hstack([log_ratio * content + credit, content], dtype=np.float16)
        rival = tuning.rival if counts.shape[1] > 1 else 0.0
        of_words = SyntacticState(table, 1.0, 0.0, rival, tuning.neutral_words)

        # A fragment is under half the usual length, and also among the shortest tenth, so that few usual texts are one.
        short = float(min(np.median(tokens.lengths) / 2, np.quantile(tokens.lengths, 0.1)))
        spread = float(cls(of_words)(training.features).std())
        return cls(replace(of_words, short=short, shortness_weight=tuning.shortness_deviations * spread))
