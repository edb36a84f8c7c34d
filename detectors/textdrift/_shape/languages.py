"""Tell a text's language by its function words, or else by its script."""

import re
from functools import cache

import regex  # type: ignore[import-untyped]

FUNCTION_WORDS = {
    "English": "the and of to in is it you that was for on are with as i my me we they this have has had be been not "
    "but what how why when where can could would will do does did from at by an a so if or no your our there their "
    "please get am about which just he she his her all up out new any some need want",
    "French": "le la les un une des du de et est sont je tu il elle nous vous ils mon ma mes votre vos ne pas que qui "
    "quoi pour avec dans sur au aux ce cette ces mais très suis ai été être à où ça comment pourquoi quand merci "
    "bonjour qu j en par tout bien fait faire peux avez depuis sans rien se",
    "Spanish": "el la los las un una de del y es está están son yo mi mis tu su sus no que qué por para con en al este "
    "esta pero muy más como cómo cuándo dónde cuando gracias hola puedo tengo quiero hay se lo me le ha sí ya porque "
    "todo sin",
    "German": "der die das den dem des ein eine einen einem und ist sind ich du er sie wir mein meine meinen meiner "
    "ihr ihre nicht kein keine dass für mit auf von zu zum zur im in aber sehr wie was warum wann wo danke bitte kann "
    "habe hat wurde wird auch noch nach bei mir mich es oder",
    "Italian": "il lo la gli le un una di del della dei e è sono io mio mia miei non che per con in nel nella sul "
    "questo questa ma molto più come perché quando dove grazie ciao posso ho ha anche si mi da al alla ancora essere",
    "Portuguese": "o a os as um uma de do da dos das e é são está eu meu minha seu sua você não que por para com em no "
    "na ao este esta isso mas muito mais como quando onde obrigado olá posso tenho quero foi já se porque ainda",
    "Dutch": "de het een en is zijn ik je jij hij wij mijn uw niet geen dat dit voor met op van naar in maar zeer hoe "
    "wat waarom wanneer waar bedankt kan heb heeft wordt ook nog bij er te aan deze",
    "Swedish": "och är jag du han hon vi min mitt mina inte att det den ett en för med på av till men mycket hur vad "
    "varför när tack kan har som från också",
    "Danish or Norwegian": "og er jeg du han hun vi min mit mitt ikke det den et en med på af av til men meget hvordan "
    "hvad hva hvorfor når hvor tak takk kan har som fra også",
    "Polish": "nie jest jak co czy dlaczego kiedy gdzie mój moja moje mojej na od dla przez ale bardzo jestem mam mnie "
    "tak tego w z za oraz który tylko jeszcze",
    "Turkish": "bir bu ve için ile çok ama ben benim sen biz ne neden nerede var yok daha gibi olarak kadar lütfen "
    "merhaba mi mu da de hala sonra",
    "Indonesian": "yang dan di ke dari ini itu saya aku kamu anda kami tidak bisa untuk dengan ada sudah belum akan "
    "apa kenapa mengapa sangat tapi juga tolong terima kasih nya",
    "Finnish": "ja ei on minä minun sinä hän että mutta kuinka miten miksi mikä mitä missä kiitos olen ovat oli voin "
    "tämä kun myös vielä kanssa",
    "Tagalog": "ang ng mga sa na ay ako ko ikaw siya kami hindi ito yung naman lang po paano bakit saan salamat pero",
    "Romanian": "este sunt eu meu mea nu pentru cu pe din în dar foarte cum când unde vreau acest sau fost de la un",
    "Hungarian": "az egy és nem hogy van én vagy de nagyon hogyan miért mikor hol köszönöm még már csak meg ez volt",
}
"""Model-written. They keep to Latin-1, in which words are read. A word that languages share votes for each."""

_SCRIPTS = {
    "Cyrillic script": r"\p{Cyrillic}",
    "Greek": r"\p{Greek}",
    "Arabic script": r"\p{Arabic}",
    "Hebrew": r"\p{Hebrew}",
    "Devanagari script": r"\p{Devanagari}",
    "Thai": r"\p{Thai}",
    "Korean": r"\p{Hangul}",
    "Japanese": r"[\p{Hiragana}\p{Katakana}]",
    "Chinese": r"\p{Han}",
    "another script": r"[^\P{L}\p{Latin}\p{Common}]",
}
NAMES = ("", *FUNCTION_WORDS, *_SCRIPTS, "Vietnamese")
"""Rows and histories store a place in this list, so it only ever grows at its end."""
FEWEST_VOTES = 2
"""One word may be a name or a loan."""

_FIRST_SCRIPT = 1 + len(FUNCTION_WORDS)
_BEYOND_LATIN = re.compile("[\u0370-\u1dff\u3040-\ud7af]")
_VIETNAMESE = re.compile("[\u1ea0-\u1ef9\u01a1\u01b0]")
TELLING_LETTERS = re.compile(f"{_BEYOND_LATIN.pattern}+|{_VIETNAMESE.pattern}+")
"""`by_script` finds nothing in a text without one."""
_LATIN_LETTER = re.compile("[A-Za-z]")
_LETTERS_A_CHARACTER = 3  # a Han character says as much as some three Latin letters


@cache
def _scripts() -> list[regex.Pattern[str]]:
    return [regex.compile(pattern) for pattern in _SCRIPTS.values()]


def by_script(text: str) -> int:
    """The language that a text's letters give away, or 0. A quoted word in another script does not decide."""
    if not _BEYOND_LATIN.search(text):
        return 0 if len(_VIETNAMESE.findall(text)) < FEWEST_VOTES else NAMES.index("Vietnamese")
    fewest = max(len(_LATIN_LETTER.findall(text)) / _LETTERS_A_CHARACTER, FEWEST_VOTES)
    for place, script in enumerate(_scripts()):
        # Japanese mixes kana with Han, so it is asked for first and needs fewer.
        if len(script.findall(text)) >= (fewest / 2 if NAMES[_FIRST_SCRIPT + place] == "Japanese" else fewest):
            return _FIRST_SCRIPT + place
    return 0
