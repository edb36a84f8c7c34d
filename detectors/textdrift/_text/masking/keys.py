"""Keys, tokens, passwords and ids that their look gives away, whatever the words around them."""

import re
from collections.abc import Iterable, Iterator

from .placeholders import SECRET
from .spans import Rule, Span, matches_of, places_of

# Without its last line, a key runs to the end of the text.
_PRIVATE_KEY = re.compile(
    r"(?<!-)-*+ ?BEGIN [A-Z\d ]{0,24}PRIVATE KEY.*?(?:END [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)? ?-*|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_COMMAND_LOGIN = re.compile(
    r"(?:(?:\s-u|--user)[ =][^\s:]{1,64}:|\b(?:mysql\w{0,8}|mariadb)\s[^\n]{0,80}?\s-p ?"
    r"|\b(?:sshpass|login|mongo\w{0,8}|redis-cli)\s(?:[^\n]{0,80}?\s)?-[pa] ?|(?i:identified by) )([^\s-]\S*)"
)
_BARE_LOGIN = re.compile(r"(?<![^\s\"'(=])(?!mailto:|(?i:e-?mail):)[\w.-]{1,64}+:[^\s/]{1,128}@(?=\w)")

_TOKEN = re.compile(r"[A-Za-z\d][A-Za-z\d_+/~-]*+(?:[.:|$][A-Za-z\d_+/~-]++)*+=*")
_KNOWN_SHAPE = re.compile(
    r"(?<![A-Za-z\d])(?:"
    r"(?:[spr]k[_-](?:live|test|proj|ant)|gh[opsur]|github_pat|glpat|xox[a-z]|xapp|whsec|shp[a-z]{2})[_-][\w-]{8}"
    r"|(?:sk|hf|npm|gsk)[_-][A-Za-z\d]{16}|A[KS]IA[A-Z\d]{12}|AIza[\w-]{16}|eyJ[\w-]{8}"
    r"|(?:tok|token|key|secret|api|pat|[spr]k)[_-](?=[a-z]{0,11}[A-Z\d])[A-Za-z\d]{12}"
    r"|[\da-fA-F]{12}(?<!\d{12})|[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}"  # a UUID
    r"|(?=[A-Z-]{0,30}\d)(?=[\d-]{0,30}[A-Z])[A-Z\d]{4,8}(?:-[A-Z\d]{4,8}){2}(?![a-z\d])"  # a licence key
    r"|(?:(?=[A-Z]{0,7}\d)(?=\d{0,7}[A-Z])[A-Z\d]{3,8}-){2}[A-Z\d]{3}"
    r"|(?:(?=[a-z]{0,5}\d)(?=\d{0,5}[a-z])[a-z\d]{4,6}-){2}[a-z\d]{4})"
)
_UUID = r"(?i:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})"
_HEX_ID = re.compile(rf"[(\[#\"']?({_UUID}|\d*+[a-f][\da-f]*+(?<=\w{{12}}))[)\]\"'.,;:?]*")
_SHORTEST_HEX_ID = 12
_CHUNK = re.compile(r"[A-Za-z\d]{8,}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_RUN = re.compile(r"[A-Za-z]+|\d+")
_CONSONANTS = re.compile(r"[b-df-hj-np-tv-xz]{5,}")
_SEPARATOR = re.compile(r"[_+/~-]")
_SIGN = re.compile(r"[!#$%^&*?].")
_WORD = re.compile(r"[!-~]{8,}")
# Letters with digits, and a sign that prose never puts there: "Tr0ub4dor&3", "Summer2024!".
_STRONG_PASSWORD = re.compile(
    r"(?=.*\d)(?=(?:[^a-z]*+[a-z]){3})(?=.*[A-Z])[A-Za-z\d][\w.-]*+(?:[!#$%^&*]++[\w.!@#$%^&*-]++|(?<=\d\d)[!#$%&*]+)"
)
_LONGEST_PASSWORD = 64


def _is_random(chunk: str) -> bool:
    """Whether letters and digits look drawn by chance, unlike "iPhone15Pro" or "getElementById".

    A piece is a run of digits, of capitals, or of small letters with one capital before. In random base 62 or
    hexadecimal a piece averages about two characters, and in names from code more than four.
    """
    if chunk.isdigit():
        return False
    length = len(chunk)
    piece_length = length / len(_PIECE.findall(chunk))
    if chunk.isalpha():
        if length < 16:
            return False
        letters = chunk.lower()
        # Five consonants in a row cover about half of a random string, and next to nothing of real words.
        unspeakable = sum(map(len, _CONSONANTS.findall(letters))) >= length / 3 and len(set(letters)) > 8
        return piece_length < 3 or unspeakable
    runs = len(_RUN.findall(chunk))
    digits = sum(map(str.isdigit, chunk))
    is_id = chunk.isupper() and (digits >= 5 or (digits >= 4 and runs >= 3))
    is_long = length >= 16 and (piece_length < 4 or chunk.isupper() or chunk.islower())
    return runs >= 4 or is_id or is_long or (length >= 10 and piece_length <= 2.5)


def _is_key(token: str) -> bool:
    if _KNOWN_SHAPE.search(token) or any(map(_is_random, _CHUNK.findall(token))):
        return True
    # Base 64 has signs of its own, which may cut a key into chunks that are too short to judge.
    joined = _SEPARATOR.sub("", token)
    mixed_case = sum(map(str.isupper, joined)) >= 4 and sum(map(str.islower, joined)) >= 4
    if len(joined) < 16 or not (joined.isalnum() and mixed_case):
        return False
    longest_piece = 4 if len(joined) >= 30 and not joined.isalpha() else 2.5
    return len(joined) / len(_PIECE.findall(joined)) < longest_piece


def _is_generated(word: str) -> bool:
    """Whether a word looks like the work of a password manager: both cases and signs, in no order."""
    pieces = _PIECE.findall(word)
    has_both_cases = word != word.lower() and word != word.upper()
    return has_both_cases and len(pieces) >= 5 and len("".join(pieces)) <= 2 * len(pieces) and bool(_SIGN.search(word))


def _tokens(text: str) -> Iterator[Span]:
    for word in _WORD.finditer(text):
        if word[0].isalpha() and len(word[0]) < 16:
            continue
        for token in _TOKEN.finditer(text, *word.span()):
            if len(token[0]) >= 8 and _is_key(token[0]):
                yield Span(*token.span(), SECRET)
        bare = word[0].lstrip("(\"'").rstrip(".,;:?)\"'")
        if 8 <= len(bare) <= _LONGEST_PASSWORD and (_STRONG_PASSWORD.fullmatch(bare) or _is_generated(bare)):
            start = word.start() + word[0].index(bare)
            yield Span(start, start + len(bare), SECRET)


def is_hex_id(word: str) -> bool:
    """Whether a word is a UUID or a hash, perhaps with punctuation. Many streams have one in every text."""
    return len(word) >= _SHORTEST_HEX_ID and bool(_HEX_ID.fullmatch(word))


def hex_ids(text: str, words: Iterable[str]) -> list[Span]:
    """Given those of the text's words that are one."""
    matches = (_HEX_ID.fullmatch(text, *place) for place in places_of(words, text))
    return [Span(*match.span(1), SECRET) for match in matches if match]


def _command_logins(text: str) -> list[Span]:
    return [Span(*match.span(1), SECRET) for match in _COMMAND_LOGIN.finditer(text)]


RULES = (
    Rule(matches_of(_PRIVATE_KEY, SECRET), re.compile(r"(?i)-BEGIN|KEY-").search),
    Rule(_command_logins, re.compile(r"-[upa]|--user").match, "identified".__eq__),
    Rule(matches_of(_BARE_LOGIN, SECRET), lambda word: ":" in word and "@" in word),
    Rule(_tokens, lambda word: any(_tokens(word))),
)
