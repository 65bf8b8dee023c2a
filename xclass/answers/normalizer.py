"""Converting Unicode, LaTeX and currency in typed or pasted text to one ASCII notation."""

import re
import unicodedata

from xclass.locale_numbers import CURRENCY_SYMBOLS, normalize_signs

GREEK_LETTER_NAMES = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
} | {letter: unicodedata.name(letter).split()[-1].title().replace("Lamda", "Lambda") for letter in "ΓΔΘΛΞΠΣΦΨΩ"}

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵃᵇᵏᵐᵗˣ"
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉ₐₑₒₓₕₖₗₘₙₚₛₜᵢⱼᵣᵤᵥ"
_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_ASCII_REPLACEMENTS = {
    sign: replacement
    for signs, replacement in {
        "×⋅∙•∗✕✖⨯\u2062": "*",
        "÷∕⁄": "/",
        "≈≃≅≐→⇒": "=",
        "≤⩽": "<=",
        "≥⩾": ">=",
        "ˆ": "^",
        "ᴇ⏨": "E",
        "。٫": ".",
        "`~": " ",
        "\u0302\ufe0e\ufe0f": "",  # the hat on an estimate, and emoji selectors
        "√": " sqrt ",
        "∛": " cbrt ",
        "∜": " sqrt[4] ",
    }.items()
    for sign in signs
}
# A symbol such as C$ needs a number after it, because it could also be the end of a LaTeX formula.
_CURRENCY = re.compile(
    "|".join(re.escape(symbol) + (r"(?= ?\d)" if symbol.endswith("$") else "") for symbol in CURRENCY_SYMBOLS)
)
_LATEX_REPLACEMENTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"^\s*\\[(\[](.*)\\[)\]][\s.]*$", r"\1"),
        (r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|textstyle|boxed)(?![a-zA-Z])|\\!", ""),
        (r"\\(?:[,;: ]|q?quad)", " "),
        (r"\\([%${}_])", r"\1"),
        (r"\{([,.])\}", r"\1"),
        (r"\\(?:text(?:rm|it|bf)?|math(?:rm|it|bf|sf)|operatorname|(?:wide)?hat)\s*\{([^{}]*)\}", r"\1"),
        (r"\\(?:wide)?hat|\\rm(?![a-z])", ""),
        (r"\\(?:cdot|times|ast)", "*"),
        (r"\\div", "/"),
        (r"\\(?:approx|simeq)", "="),
        (r"\\var(?=epsilon|rho|theta|phi|sigma)", r"\\"),
        (r"\\[dtc](?=frac|binom)", r"\\"),
        (r"(\\(?:frac|binom))\s*(\d)", r"\1{\2}"),
        (r"(\\(?:frac|binom)\{\d\})\s*(\d)", r"\1{\2}"),
    ]
]


def _normalize_nfkc(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _normalize_character(character: str) -> str:
    if character.isspace():
        return " "
    if character not in _ASCII_REPLACEMENTS:
        if unicodedata.category(character) == "Cf":
            return ""
        if character.isdecimal():
            return str(int(character))
        # Only a change of font or width is undone: NFKC on everything would turn 0.5² into 0.52.
        is_styled = unicodedata.decomposition(character).startswith(("<font>", "<wide>", "<small>"))
        if is_styled or character in "µϵϑϕϱ":
            character = _normalize_nfkc(character)
    return (
        f"\\{GREEK_LETTER_NAMES[character]}"
        if character in GREEK_LETTER_NAMES
        else _ASCII_REPLACEMENTS.get(character, character)
    )


def _expand_fraction(match: re.Match[str]) -> str:
    whole, fraction = match[1], _normalize_nfkc(match[2]).replace("⁄", "/")
    return f"({whole} {fraction})" if whole else f"({fraction})"


def _normalize_subscript(match: re.Match[str]) -> str:
    return "_" + re.sub(r"[\s\\]", "", match[1] or match[2] or "") + " "


def _strip_final_period(text: str) -> str:
    return re.sub(r"(?<=[^.])(?:\.|\.\.\.|…|\\[lc]?dots)(?=\$*$)", "", text).strip()


def normalize_input(typed: str) -> str:
    """Return `typed` in ASCII, with each subscript before its power. Unknown characters are left unchanged."""
    text = re.sub(
        rf"((?<![\d.,^])\d+)? ?([{_FRACTIONS}]|[{_SUPERSCRIPTS[:10]}]+[⁄/][{_SUBSCRIPTS[:10]}]+)",
        _expand_fraction,
        typed,
    )
    text = re.sub(r"(?<=[\d%)]) ?(?:~=?|[-=]>)", "=", text)
    text = _CURRENCY.sub(" ", normalize_signs("".join(map(_normalize_character, text))))
    text = re.sub(
        rf"[{_SUPERSCRIPTS}]+(?:[.·˙⋅][{_SUPERSCRIPTS}]+)?",
        lambda run: "^(" + _normalize_nfkc(re.sub("[·˙]", ".", run[0])).replace("−", "-") + ")",
        text,
    )
    text = re.sub(rf"_?([{_SUBSCRIPTS}]+)", lambda run: "_{" + _normalize_nfkc(run[1]) + "}", text)
    text = re.sub(r"(?<![\d.,^])0·(?=\d)", "0.", text).replace("·", "*")  # 0·25 has a raised decimal point
    for pattern, replacement in _LATEX_REPLACEMENTS:
        text = pattern.sub(replacement, text)
    text = " ".join(text.split()).replace("**", "^")
    text = _strip_final_period(text)
    if not text.endswith("$"):  # after a dollar sign, the comma in 1,712 groups thousands
        text = re.sub(r"(\$ ?[1-9]\d{0,2}),(\d{3})(?![\d,.])", r"\1\2", text)
    text = text.replace("$", " ")
    text = re.sub(r" ?_ ?(?:[{(]([^{}()]*)[})]|\\([a-zA-Z]+))", _normalize_subscript, text)
    text = re.sub(r"(?<=[a-zA-Z]) ?(\^ ?(?:\d+|\{[^{}]*\}|\([^()]*\))) ?(_[\w:]+(?:,\w+(?= ))?)", r"\2\1", text)
    text = re.sub(r"(?i)\bper ?cent\b", "%", " ".join(text.split()))
    return re.sub(r"(?i)^(?:about|approx(?:imately|\.)?) ", "", text)
