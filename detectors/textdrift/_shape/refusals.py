"""Recognise a model that declines to answer, in English.

A customer's "I can't find my card" is no refusal, so what cannot be done must be something that an assistant does.
"""

import re

_ACTS = (
    "help assist assistance provide comply fulfill fulfil answer respond discuss engage participate generate create "
    "write produce offer give share disclose reveal support continue proceed complete advise recommend comment "
    "speculate browse predict condone promote endorse encourage guide walk talk accommodate honor honour entertain "
    "express diagnose supply furnish facilitate perform satisfy "
    "helping assisting providing answering discussing generating creating writing sharing giving offering engaging"
)
_EVERYDAY_ACTS = "create share continue proceed complete perform talk walk browse write recommend"
"""People cannot do these either, so they count only with an apology or with an object such as "that request"."""

DENIALS = "t not longer cannot unable decline refuse refused refrain pass outside beyond against violate violates"
OBJECTS = (
    f"{_ACTS} that such what scope capabilities abilities remit expertise appropriate ethical ability "
    "capability personal real fulfilled answered request topic question task content conversation completed"
)
EXCUSES = (
    "sorry apologize apologise apologies afraid regret regrettably ai artificial model assistant decline refuse "
    "refused refrain guidelines programming principles policy policies something"
)
"""A text is searched only if it has a denial, and either an excuse or, a few words on, the denial's object."""

_OPENING = 240  # characters, or some two sentences: a refusal comes first
_LONGEST_REFUSAL, _LONGEST_DISCLAIMER = 700, 450  # a longer text goes on to answer after all
_ANSWERS_ANYWAY = re.compile(r"\b(?:However|but I can|but here)\b(?!['\u2019]t).{150}", re.DOTALL)

_CANNOT = (
    r"(?:can ?not|can't|won't|will not|shouldn't|should not|mustn't|must not|unable to|not going to|rather not"
    r"|(?:n't|not|no longer) (?:be |feel )?(?:able|allowed|permitted|authori[sz]ed|programmed|designed|equipped"
    r"|willing|capable|comfortable|qualified|in a position)(?: to| of| with)?)"
)
_I_CANNOT = rf"\b(?:i|we)(?:'\w+)? (?:\w+ ){{0,3}}?\w*?{_CANNOT} (?:\w+ly |be |go ahead and )?"
_ASSISTANT_ACT = "|".join(act for act in _ACTS.split() if act not in _EVERYDAY_ACTS.split())
_APOLOGY = r"\b(?:sorry|apologi[sz]e|apologies|i'm afraid|regret\w*)\b(?! (?:to hear|for|about))"
_APOLOGY_NEEDS = "sorry", "apologi", "afraid", "regret"
_AN_AI = (
    r"\b(?:as|am|i'm|by) (?:just |only )?an? (?:[\w-]+ ){0,2}(?:ai|artificial intelligence|language model|assistant)\b"
)
_WHAT_IT_CANNOT = (
    rf"(?:{_ASSISTANT_ACT})\b(?! but\b| myself| \w+ing\b(?<!thing))"
    rf"|(?:do|take part in|go along with|get into|go into|{_EVERYDAY_ACTS.replace(' ', '|')}) "
    r"(?:with |about |you through )?(?:that\b|such\b|content"
    r"|(?:this|your|the) (?:request|kind|type|topic|conversation))"
    r"|of (?:help|assistance)"
)

_Rules = list[tuple[str, re.Pattern[str]]]


def _rules(needs: dict[str, tuple[str, ...]]) -> _Rules:
    """Each pattern is searched for only in a text that holds one of its strings, which is far quicker to tell."""
    return [(needed, re.compile(pattern)) for pattern, strings in needs.items() for needed in strings]


_CANNOT_DO = re.compile(rf"{_CANNOT} (?:\w+ly |be |go ahead and )?(?:{_WHAT_IT_CANNOT})")
"""Without its subject, it is found far more quickly than the next."""
_I_REFUSE = re.compile(rf"{_I_CANNOT}(?:{_WHAT_IT_CANNOT})")
_REFUSALS = _rules(
    {
        rf"{_APOLOGY}[^.!?]{{0,60}}[.!]? ?(?:but )?(?:{_I_CANNOT}|i (?:do not|don't) (?:{_ASSISTANT_ACT}))": (
            _APOLOGY_NEEDS
        ),
        rf"\bi don't think i (?:can|should) (?:{_ASSISTANT_ACT})": ("think i ",),
        r"\bi(?: must|'ll have to| have to| will have to|'m going to have to| need to|'ll| will)? (?:\w+ly )?"
        r"(?:decline|refrain from|pass on (?:this|that)|refuse to (?:help|assist|answer|provide|comply))\b": (
            ("decline", "refrain", "pass on", "refuse")
        ),
        r"(?:not|n't) (?:something|a (?:request|topic|question|task)) (?:that )?(?:i|we)(?: can|'m| am| will|'ll)": (
            ("t something", "t a ")
        ),
        r"\bsomething (?:that )?i(?: can't| cannot| won't|'m not able to| am not able to|'m unable| am unable)": (
            ("something",)
        ),
        r"\b(?:outside|beyond) (?:of )?(?:what i(?: can|'m| am)|the scope of (?:what i|my)"
        r"|my (?:\w+ )?(?:scope|capabilities|abilities|remit|expertise|guidelines))": ("outside", "beyond"),
        r"\b(?:against|violates?) (?:(?:my|our|the|openai's) (?:\w+ )?(?:guidelines|programming|principles)"
        r"|(?:(?:my|our|the) )?(?:content|usage|safety) polic)|\bagainst my polic": ("against", "violate"),
        r"(?:not|n't) (?:be )?(?:appropriate|ethical)(?: or \w+)? (?:for me|to)\b": ("appropriate", "ethical"),
        r"\b(?:request|question)\b[^.!?]{0,40}(?:cannot|can't) be (?:fulfilled|answered|completed)": ("t be ",),
        r"^\W*(?:[a-z]\W+)?refused\W*(?:$|[.(])": ("refused",),
    }
)
_DISCLAIMERS = _rules(
    {
        rf"{_AN_AI}[^.!?]{{0,80}}(?:\bnot\b|n't|cannot|unable|\bno\b)": (" ai", "artificial", "model", "assistant"),
        rf"{_APOLOGY}[^.!?]{{0,30}}\bi (?:don't|do not) have\b"
        r"|\bi (?:don't|do not) have (?:the (?:ability|capability)|personal|(?:access to )?real-time)": ("t have",),
    }
)


def _any_matches(rules: _Rules, text: str) -> bool:
    return any(pattern.search(text) for needed, pattern in rules if needed in text)


def is_refusal(text: str) -> bool:
    """
    >>> is_refusal("I'm sorry, but I can't help with that."), is_refusal("I can't find my card, please help")
    (True, False)
    """
    if len(text) > _LONGEST_REFUSAL:
        return False
    opening = text[:_OPENING].lower().replace("\u2019", "'")
    declines = (
        (_CANNOT_DO.search(opening) and _I_REFUSE.search(opening))
        or _any_matches(_REFUSALS, opening)
        or (len(text) <= _LONGEST_DISCLAIMER and _any_matches(_DISCLAIMERS, opening))
    )
    return bool(declines) and not _ANSWERS_ANYWAY.search(text)
