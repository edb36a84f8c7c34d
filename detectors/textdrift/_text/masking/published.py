"""The last step for the few texts that are published."""

from collections.abc import Container

from .rules import settled
from .spans import replace


def hide_people(masked: str, shared: Container[str] = ()) -> str:
    """Replace people's names and street addresses in a masked text.

    `shared` has the case-folded words that many distinct messages hold, and may have pairs of neighbouring words,
    joined by a space. A name that many messages share is a topic, and stays. For a name made of common words or
    names, only its pairs can show that. An address with a house number never stays.

    >>> hide_people("tell priya raman that I moved to 12 Mill Lane, Leeds")
    'tell [name] that I moved to [address]'
    >>> hide_people("Is Taylor Swift on tour? Ask John Baker", {"taylor", "swift", "taylor swift", "john", "baker"})
    'Is Taylor Swift on tour? Ask [name]'
    """
    from .people import private_people  # its patterns take long to compile, and a scorer needs none

    return settled(lambda text: replace(text, list(private_people(text, shared))), masked)
