"""A cell's value as Excel shows it, by the format codes of ECMA-376 part 1, section 18.8.31."""

import operator
import re
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

# Short dates and currency signs follow each viewer's own settings, so here they are ISO dates and plain numbers.
BUILT_IN = {
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((20, *range(32, 36)), "h:mm"),
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00",
    12: "# ?/?", 13: "# ??/??",
    15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss", 48: "0.0E+0",
}  # fmt: skip

_TOKEN = re.compile(
    r"""(?P<end>;) | "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | (?P<space>[_*].)
    | \[(?P<comparison>[<>=]{1,2})(?P<bound>-?\d+\.?\d*)] | \[\$(?P<currency>[^]-]*)-?(?P<locale>[^]]*)]
    | (?P<general>general|@) | (?P<date>\[(?:h+|m+|s+)]|am/pm|a/p|y+|m+|d+|h+|s+(?:\.0+)?) | \[[^]]*]
    | (?P<digits>\.?[0\#?][0\#?,.]*(?:e[+-]0+|\ [0\#?]+/[\d\#?]+|/[\d\#?]+)?) | (?P<other>.)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
# The locales of English, and those that stand for the viewer's own.
_ENGLISH = re.compile(r"|.*09|en\b.*|f[48]00|x-sys.*", re.IGNORECASE)
_NAMES = {"mmm": "%b", "mmmm": "%B", "mmmmm": "%b", "ddd": "%a", "dddd": "%A", "am/pm": "%p", "a/p": "%p"}
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_LONGEST_CODE = 255  # Excel's own limit


def serial_number(moment: datetime, from_1904: bool) -> float:
    return (moment.replace(tzinfo=None) - _day_zero(from_1904)) / timedelta(1)


def _day_zero(from_1904: bool) -> datetime:
    return datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)


class _Section:
    """One of a format's up to four parts: for positive numbers, negative ones, zero, and text."""

    def __init__(self) -> None:
        self.tokens: list[tuple[str, str]] = []  # the kind (literal, general, date or digits), and the text
        self.kinds: set[str] = set()
        self.condition: tuple[str, float] | None = None
        self.percents = 0
        self.is_english = True

    def add(self, match: re.Match[str]) -> None:
        kind = match.lastgroup
        if kind == "bound":
            self.condition = match["comparison"], float(match["bound"])
        elif kind == "locale":
            self.is_english = bool(_ENGLISH.fullmatch(match["locale"]))
            self.tokens.append(("literal", match["currency"]))
        elif kind in ("general", "date", "digits"):
            self.tokens.append((kind, match[0].lower()))
            self.kinds.add(kind)
        elif kind:
            self.percents += match[0] == "%"
            self.tokens.append(("literal", " " if kind == "space" else match[kind]))

    def applies_to(self, value: float) -> bool:
        return not self.condition or _COMPARISONS.get(self.condition[0], operator.ne)(
            value, self.condition[1]
        )

    def filled(self, value: str) -> str:
        return "".join([text if kind == "literal" else value for kind, text in self.tokens])


class NumberFormat:
    def __init__(self, code: str, from_1904: bool) -> None:
        sections = [_Section()]
        for match in _TOKEN.finditer(code[:_LONGEST_CODE]):
            if match["end"]:
                sections.append(_Section())
            else:
                sections[-1].add(match)
        self._for_numbers, self._for_text = sections[:3], sections[3:]
        self._has_conditions = any(section.condition for section in sections)
        self._day_zero = _day_zero(from_1904)

    def text(self, value: str) -> str:
        if not self._for_text:
            return value
        return self._for_text[0].filled(value) if self._for_text[0].kinds else ""

    def number(self, value: float) -> str:
        sections = self._for_numbers
        if self._has_conditions:
            section = next((it for it in sections if it.applies_to(value)), sections[-1])
        elif value < 0 and len(sections) > 1:
            section, value = sections[1], -value
        else:
            section = sections[2 if value == 0 and len(sections) > 2 else 0]
        if not section.kinds:
            return shown if any(map(str.isalnum, shown := section.filled(""))) else ""
        general = f"{value:.15g}"  # as Excel does, so that 0.1 + 0.2 is 0.3
        if "general" in section.kinds:
            return section.filled(general)
        with suppress(ArithmeticError, ValueError):  # a value that the format cannot show
            if "date" in section.kinds:
                return _date(section, value, self._day_zero)
            return "-" * (value < 0) + _digits(section, abs(Decimal(general)) * 100**section.percents)
        return general


def _date(section: _Section, days: float, day_zero: datetime) -> str:
    seconds = round(days * 86400)
    moment = day_zero + timedelta(seconds=seconds)
    codes = [text for kind, text in section.tokens if kind == "date"]
    if not section.is_english and any(code[0] != "a" and code in _NAMES for code in codes):
        return f"{moment:%Y-%m-%d %H:%M}".removesuffix(" 00:00")  # the names are known in English only
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in codes or "a/p" in codes else moment.hour
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    shown = []
    for before, code, after in zip(["", *codes], codes, [*codes[1:], ""], strict=False):
        if name := _NAMES.get(code[:5] if code[0] in "am" else code[:4]):
            shown.append(moment.strftime(name))
        elif code[0] == "[":
            shown.append(str(seconds // _SECONDS[code[1]]))
        elif code[0] == "y":
            shown.append(moment.strftime("%Y" if len(code) > 2 else "%y"))
        else:
            is_minute = code[0] == "m" and ("h" in before or "s" in after)
            shown.append(str(moment.minute if is_minute else numbers[code[0]]).zfill(min(len(code), 2)))
    parts = iter(shown)
    return "".join(next(parts) if kind == "date" else text for kind, text in section.tokens)


def _digits(section: _Section, value: Decimal) -> str:
    """Several groups of digits, as in a phone number's `000-0000`, are filled from the right."""
    patterns = [text for kind, text in section.tokens if kind == "digits"]
    shown, groups = _decimal("".join(patterns), value), []
    for pattern in reversed(patterns[1:]):
        groups.append(shown[-len(pattern) :])
        shown = shown[: -len(pattern)]
    groups.append(shown)
    return "".join([groups.pop() if kind == "digits" else text for kind, text in section.tokens])


def _decimal(pattern: str, value: Decimal) -> str:
    if "/" in pattern:
        whole, denominator = int(value) if " " in pattern else 0, pattern.partition("/")[2]
        if denominator.strip("0#?"):
            return f"{whole or ''} {round((value - whole) * int(denominator))}/{denominator}"
        fraction = Fraction(value - whole).limit_denominator(10 ** len(denominator) - 1)
        return f"{whole or ''} {fraction}" if fraction else str(whole)
    pattern, exponent, _ = pattern.partition("e")
    digits = pattern.rstrip(",")  # each comma at the end divides by a thousand
    before, _, after = digits.partition(".")
    if exponent:
        return f"{float(value):.{len(after)}E}"
    rounded = value.scaleb(3 * (len(digits) - len(pattern))).quantize(
        Decimal(1).scaleb(-len(after)), ROUND_HALF_UP
    )
    integer, _, decimals = format(rounded, ",f" if "," in before else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return integer.lstrip("0").zfill(before.count("0")) + (decimals and f".{decimals}")
