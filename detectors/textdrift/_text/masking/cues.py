# ruff: noqa: RUF001, SIM905
"""The words that announce a secret, in the main languages. The lists are model-written.

A list is separated by commas or, if it holds single words only, by spaces. In a cue, `*` stands for any ending, and
a space also matches a dash, an underscore or nothing.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple


class Wording(NamedTuple):
    """How one language gives a password."""

    cues: str
    links: str = ""
    """Lead from the cue to the password, as "is" does."""
    remarks: str = ""
    """Are said of a password, as "wrong" is, and are too rare to be among the language's commonest words."""


_ENGLISH_REMARKS = """
    wrong incorrect invalid correct valid right fine okay ok weak strong secure insecure safe unsafe short simple easy
    hard difficult complex blank empty null none nil true false lost stolen forgotten forgot forget broken unknown
    reset resets change changes update updates recovery recover expiry expires expire expiration manager managers
    field fields box prompt screen page form link links email emails mail policy rules requirements requirement
    length strength complexity hash hashes hint protection authentication auth login logon log sign access unlock
    issue issues problem problems error errors failure fails fail works needs keeps seems says gets contains must
    please pls plz thanks thank help again anymore twice today yesterday tomorrow tonight online somewhere anywhere
    cannot cant wont doesnt isnt didnt dont wasnt hasnt won't doesn't isn't didn't wasn't hasn't haven't
    via without unless until though although however instead either neither nor yet whenever since once
    something anything nothing everything gone sent shown visible hidden saved used optional mandatory necessary
    important different same old case sensitive unavailable available unable able stuck useless impossible possible
    account accounts app card number numbers code codes phone username user name id address website site option
    options settings request verification confirmation confirm verify enter open check continue proceed send
    string text value type input file store storage generator entry attempts attempt times less characters
    incorrectly correctly properly recently already multiple several soon asap bad known private public secret
    monday tuesday wednesday thursday friday saturday sunday slow ridiculous terrible awful stupid android iphone
    deactivated invalidated misspelled mistyped fingerprint biometrics passkey
    enough asks accept accepts
    button feature flow process function system service portal server step window popup dialog sharing change
    password passwords passcode pin key keys token tokens match matches mismatch leak breach security
"""
WORDINGS = {
    "en": Wording(
        "password*, passwd, passwrd, pasword, paswword, passord, passowrd, passwor, passward, pssword, psswd, pswd,"
        "pwd, pw, p/w, pword, pass word, passcode, pass code, passkey",
        "is was are were be been it's its isn't wasn't remains reads becomes became equals tried typed entered used"
        " using chose picked spelled spelt",
        _ENGLISH_REMARKS,
    ),
    "es": Wording(
        "contraseña*, contrasena*, clave",
        "es era fue sea será",
        "incorrecta correcta inválida válida errónea funciona sirve olvidada bloqueada caducada expirada segura débil"
        " actual anterior antigua temporal acceso cuenta usuario correo cambiar entrar acceder gracias ayuda",
    ),
    "fr": Wording(
        "mot de passe, mots de passe, mdp, code secret",
        "est était c'est c'était sera reste",
        "incorrect correct invalide valide erroné oublié perdu refusé bloqué expiré faux mauvais fonctionne marche"
        " actuel provisoire temporaire compte reçu impossible inconnu changé",
    ),
    "de": Wording(
        "passwort*, kennwort*",
        "ist war lautet lautete heißt heisst",
        "falsch korrekt ungültig abgelaufen gesperrt vergessen funktioniert zurücksetzen zurückgesetzt ändern geändert"
        " eingeben eingegeben sicher unsicher konto leider",
    ),
    "pt": Wording(
        "senha*, palavra passe",
        "é era foi eh será",
        "incorreta correta inválida errada funciona bloqueada expirou expirada atual antiga acesso conta fraca",
    ),
    "it": Wording(
        "parola d'ordine, parola chiave, mia password, la password, nuova password",
        "è e' era sarà",
        "errata sbagliata corretta scaduta bloccata dimenticata funziona valida attuale",
    ),
    "nl": Wording("wachtwoord*, paswoord", "is was luidt", "onjuist fout verkeerd verlopen vergeten werkt wijzigen"),
    "pl": Wording("hasło, haslo, hasła, hasłem", "to jest brzmi było", "błędne nieprawidłowe działa wygasło konta"),
    "cs": Wording("heslo", "je bylo zní", "špatné nesprávné nefunguje"),
    "ro": Wording("parola, parolă", "este e era", "greșită incorectă"),
    "ca": Wording("contrasenya", "és era"),
    "sh": Wording("lozink*", "je"),
    "hu": Wording("jelszó*, jelszav*", "", "hibás rossz"),
    "sv": Wording("lösenord*", "är var", "fel fungerar"),
    "da": Wording("adgangskode*, kodeord*", "er var", "forkert virker"),
    "nb": Wording("passordet, mitt passord", "er var", "feil virker fungerer"),
    "fi": Wording("salasana*", "on oli", "väärä väärin toimi"),
    "tr": Wording("şifre*, sifre*, parolam*", "", "yanlış hatalı çalışmıyor unuttum sıfırlama değiştirmek"),
    "id": Wording("kata sandi, sandi, kata laluan", "adalah ialah yaitu", "salah lupa"),
    "vi": Wording("mật khẩu, mat khau", "là la", "sai"),
    "ru": Wording(
        "парол*",
        "это был будет",
        "неверный неправильный подходит работает забыл забыла аккаунта сбросить изменить восстановить",
    ),
    "el": Wording("κωδικός, κωδικό", "είναι ήταν", "πρόσβασης πρόσβασής λάθος"),
    "ar": Wording("كلمة المرور, كلمة السر, كلمة مرور*, رمز عبور", "هي هو", "الخاصة بي خاطئة صحيحة تعمل"),
    "fa": Wording("گذرواژه, پسورد, رمزم", "است"),
    "bn": Wording("পাসওয়ার্ড", "হল হলো"),
    "he": Wording("סיסמה, הסיסמה, סיסמא, הסיסמא", "היא", "שגויה עובדת"),
    "hi": Wording("पासवर्ड", "है", "गलत भूल"),
    "und": Wording("密码, 密碼, 口令, パスワード, 暗証番号, 비밀번호, 비번, 암호, รหัสผ่าน"),
}
"""By the code of the language in wordfreq. Under "und" are scripts in which a password stands out by its letters."""

OTHER_SECRETS = (
    "my pass, the pass, new pass, wifi pass, admin pass, db pass, root pass, api key,"
    "api token, api secret,"
    "secret key, access key, access token, auth token, client secret, app secret, my token, the token, my secret,"
    "the secret, wifi key, wi fi key, network key, wpa key, wpa2 key, security key, encryption key, psk, license key,"
    "licence key, private key, recovery key, secret word, security word, memorable word, code word, magic word,"
    "safe word, security answer, secret answer, security question, secret question, maiden name, wifi code, door code,"
    "gate code, access code, secret code, backup code, recovery code, verification code, one time code, otp"
)
"""A plain word after these is a secret too, if a link or a sign leads to it."""

PHRASES = "passphrase, pass phrase, seed phrase, seed words, recovery phrase, recovery words, secret phrase, mnemonic"
"""A secret of many words follows these."""

LOGINS = "login*, log in, logon, log on, logged in, logging in, sign in, signed in, credential*, creds, username, user"

CODES = (
    "pin, pins, pincode, mpin, puk, otp, totp, 2fa, mfa, tan, mtan, one time pass*, two factor, authenticator,"
    "verif*, digits, combination, unlock*, typed, typing, entered, entering, keyed, punched, texted, sms, sent me,"
    "they sent, you sent, keypad, cash machine, digit number,"
    "code, codes,"
    "ending, ends in, ends with, last four, last 4, ssn, social security, secret number, secret, código*, codigo*,"
    "codice, kod, kode, kodu*, koodi, nip, geheimzahl, bestätigungscode, код*, пин*, رمز, الرمز, קוד, पिन, कोड, ओटीपी,"
    "验证码, 驗證碼, コード, 인증번호, 코드, รหัส, mã"
)
"""A number of four or five digits near these is a secret."""

CARD_CODES = (
    "pin is, code is, cvv*, cvc*, cv2, ccv, csc, cvn, cid, security code, security number, sec code,"
    "card code, card verification, security digits, verification number,"
    "verification value, signature strip*,"
    "three digit*, 3 digit*, on the back, back of,"
    "behind the card, behind my card, exp, expiry, expiration, expires, valid thru, cryptogramme,"
    "prüfnummer, prüfziffer, kartenprüfnummer, sicherheitscode, de seguridad, de segurança, di sicurezza, de sécurité,"
    "安全码, セキュリティコード"
)
"""So is a number of three digits near these, or a month and year."""

KEYS = (
    "key, keys, apikey, token*, secret*, bearer, authorization, auth, pass, session*, cookie, signature, serial,"
    "licen*, passport*, pasaporte, passeport, reisepass*, passaporto, passaporte, id number, id card, national id,"
    "tax id, identity, insurance number, nino, dni, nie, nif, curp, rfc, pan, nric, ausweis*, personalausweis*, clé,"
    "chave, chiave, schlüssel, jeton, ключ, токен, 密钥, 令牌"
)
"""Letters mixed with digits near these are a secret, as they are near any other cue."""

_USUAL = (
    "the my on of in is me you they with one two three four last time word number card security network private"
    " access client question answer social national"
).split()
_JOINING_SCRIPTS = "\u0e00"  # from here on, scripts join a cue to the next word
_LETTER = "[a-z\xdf-\u024f\u0370-\u04ff]"  # Latin, Greek and Cyrillic
_JOINED_ON_THE_LEFT = re.compile("passw|kennwort|wachtwoord")  # "dbPassword", "Routerpasswort"


def _expression(phrase: str) -> str:
    return r"[\s_-]?".join(map(re.escape, phrase.split())).replace(r"\*", r"[^\W\d_]{0,8}")


class Cues:
    """Some lists of cues, to be found in `lowered` text."""

    def __init__(self, *lists: str) -> None:
        self._cues = [cue.strip() for listed in lists for cue in listed.split(",")]
        # Of a cue of several words, the least usual is looked for, and so is the cue run together.
        telling = {max(cue.split(), key=lambda word: (word not in _USUAL, len(word))) for cue in self._cues}
        self._telling = telling | {cue.replace(" ", "") for cue in self._cues}
        self._stems = tuple(word.removesuffix("*") for word in self._telling if word.endswith("*"))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return _any_of(self._cues)

    @cached_property
    def _unusual(self) -> re.Pattern[str]:
        return _any_of(word for word in self._telling if not (word.isascii() and word.removesuffix("*").isalpha()))

    def is_keyword(self, word: str) -> bool:
        """Whether a text with this word, or run of letters, may hold a cue."""
        if word in self._telling or word.startswith(self._stems) or _JOINED_ON_THE_LEFT.search(word):
            return True
        return not (word.isascii() and word.isalpha()) and bool(self._unusual.search(word))


def _any_of(cues: Iterable[str]) -> re.Pattern[str]:
    """Find any of these cues, but not in a placeholder. The longest wins."""
    # Each branch starts with a plain letter and only then looks back, which lets the engine skip most of the text.
    endings: dict[str, list[str]] = {}
    for cue in sorted(set(cues), key=lambda cue: (-len(cue), cue)):
        start = cue[0]
        if start < _JOINING_SCRIPTS and not _JOINED_ON_THE_LEFT.match(cue):
            start += f"(?<!{_LETTER}.)"
        endings.setdefault(start, []).append(_expression(cue)[1:])
    word_end = rf"(?!{_LETTER})(?<!\[secret)"
    branches = (
        f"{start}(?:{'|'.join(rest)}){word_end * (start < _JOINING_SCRIPTS)}" for start, rest in endings.items()
    )
    return re.compile("|".join(branches))


def lowered(text: str) -> str:
    """In small letters, with every character where it was."""
    return text.replace("İ", "i").lower()
