"""List the beginnings of common English words that are no words themselves: `python -m benchmarks.tuning.stubs`.

A text that ends in one was probably cut off. The words are wordfreq's, so the list is under CC BY-SA 4.0.
"""

import wordfreq

from textdrift._shape.words import KEY_BYTES, LONGEST_UNLISTED_STUB, STUBS_FILE

COMMON_WORDS = 10_000
"""With 3,000, up to five times as many whole texts end in a stub, and hardly more of those that were cut."""


def main() -> None:
    words = {word for word in wordfreq.top_n_list("en", COMMON_WORDS, "small") if word.isascii() and word.isalpha()}
    stubs = {word[:size] for word in words for size in range(LONGEST_UNLISTED_STUB + 1, KEY_BYTES)} - words
    STUBS_FILE.write_text(" ".join(sorted(stubs)) + "\n", "ascii")


if __name__ == "__main__":
    main()
