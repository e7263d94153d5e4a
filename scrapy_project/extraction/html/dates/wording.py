"""What the words around a date, and the names of the element that holds it, say that it is."""

import re
from collections.abc import Iterator
from functools import lru_cache

from scrapy_project.extraction.html.dates.metadata import Kind
from scrapy_project.extraction.html.dates.written import find_date

_FLAGS = re.IGNORECASE | re.VERBOSE | re.MULTILINE
_LONGEST_LABEL = 30  # on a line of its own, as in a table
_LABELS = {
    Kind.PUBLISHED: r"""publi(?:shed|cation\ date|sh\ date|ée?|cad[oa]|cat)|post(?:ed|ée?|ado)|written|issued
        |submitted|veröffentlicht|publiziert|geschrieben|verfasst|mis\ en\ ligne|date\ de\ publication
        |fecha\ de\ publicación|pubblicat[oa]|gepubliceerd|geplaatst|publicerad|publisert|udgivet|julkaistu
        |opublikowano|dodano|data\ (?:publikacji|dodania)|publikováno|опубликовано|дата\ публикации
        |发布(?:时间|日期|于)|公開日|投稿日|작성일""",
    Kind.MODIFIED: r"""updated?|modified|edited|changed|revised|reviewed|aktualisiert|geändert|bearbeitet
        |aktualisierung|änderung|stand|zuletzt|mise?\ à\ jour|modifiée?|modification|actuali[sz]ad[oa]
        |actualización|modificad[oa]|atualizad[oa]|atualização|aggiorna(?:to|mento)|modifica|bijgewerkt
        |gewijzigd|uppdaterad|oppdatert|opdateret|päivitetty|aktualizacja|aktualizováno|обновлено|обновление
        |更新(?:时间|日期|日|于)?""",
    Kind.CREATED: r"created|erstellt|créée?|cread[oa]|creato",
}
# A label starts a line or a part of one, at most after such words. "The report was published on" is prose.
_OPENING = r"""(?:^|[|·•.,/(\u2013\u2014-]\ ?|\d\ )(?:(?:this|page|entry|article|post|document|content|was|date
    |last|first|originally|dieser?|seite|beitrag|artikel|wurde|zuletzt|letzte|dernière|[úu]ltim[ao]|laatst
    |senast|sist|sidst|ostatnia|последнее|最后|最終)\ ?){0,5}"""
_BY = r"(?:by|von|par|por|door|di|av|af|autor|author)\b"
_CLOSING = rf"""(?:\ (?:{_BY}|in\ )[^.:]{{1,60}}?)?[\ :,\uff1a]*+
    (?:(?:on|at|am|vom|le|el|em|il|op|den|date)\b[\ :]*+)*$"""
_NAMED_LABELS = "|".join(f"(?P<{kind.name}>{words})" for kind, words in _LABELS.items())
_LABEL = re.compile(f"{_OPENING}(?:{_NAMED_LABELS}){_CLOSING}", _FLAGS)
_BYLINE_START = re.compile(
    rf"""(?:^ | [|·•/(\u2013\u2014-] | ^(?:\S+\ ){{0,2}}\S+, | ^{_BY}.{{1,60}}
    | ^(?:on|am|le|el|date|datum|fecha|data)\ ?:?)$""",
    _FLAGS,
)
_BYLINE_END = re.compile(
    rf"""\.?$ | \ ?[|·•/)] | ,?\ (?:{_BY}|in\b) | \ [\u2013\u2014-]\ (?:{_BY}|\d)
    | [\ ,T\u2013-]*(?:\D{{1,6}}\ )?\d\d?[:.h]\d\d""",
    _FLAGS,
)
EVENT_DETAILS = re.compile(
    r"""^(?:when|where|time|venue|location|starts?|ends?|deadline|due|wann|wo|ort|uhrzeit|beginn|termin|lieu
        |lugar)(?:\ ?:|$)
    | \d(?:[:.]\d\d\ ?(?:[ap]m)?|\ ?[ap]m)\ ?(?:[\u2013-]|to|bis)\ ?\d\d?(?:[:.]\d\d|\ ?[ap]m)""",
    _FLAGS,
)

_NAMES = {  # the first that fits counts
    Kind.PUBLISHED: r"published|pub(?:lish|lication)?[-_]?(?:date|time)|posted|issued"
    r"|(?:entry|post|article)[-_]*date",
    Kind.CREATED: r"creat(?:ed|ion)",
    Kind.MODIFIED: r"updated|modified|last[-_]?(?:mod|update|edit)|revision",
    Kind.UNLABELLED: r"(?<!up)(?<!vali)(?<!candi)date|datum|byline|timestamp|(?:entry|post|article)[-_]*meta",
}
_OTHER_DATE = re.compile(
    r"(?:start|end|due|birth|expiry|release|current)[-_]?date|dt-?(?:start|end)|today|clock"
    r"|comment[-_]*(?:date|time|meta)"
)
_OTHER_PART = re.compile(
    r"""comment|kommentar|repl(?:y|ies)|related|recent|latest|popular|recommend|teaser|upcoming|calendar
    |biblio|citation|references
    |event(?![\w-]*date)|masthead|top-?bar|ticker|post-?nav|(?<![a-z])(?:prev|previous|next|cards?)(?![a-z])""",
    re.VERBOSE,
)
_ABOUT_THE_CONTENT = re.compile(r"(?<!\S)(?:has|with|no|tag|category|status)-\S*")


@lru_cache(maxsize=256)  # a footer's line is the same throughout a site
def read_line(text: str, above: str, language: str) -> dict[str, Kind]:
    """Each date that has a label, and one without if the line is a byline and no sentence."""
    return dict(_worded_dates(text, above, language))


def _worded_dates(text: str, above: str, language: str) -> Iterator[tuple[str, Kind]]:
    is_first = True
    while written := find_date(text, language):
        before = written.before or (above if is_first and len(above) < _LONGEST_LABEL else "")
        if label := _LABEL.search(before):
            yield written.date, Kind[label.lastgroup or ""]
        elif is_first and _BYLINE_START.search(before if before.endswith(":") else written.before):
            yield from [(written.date, Kind.UNLABELLED)] if _BYLINE_END.match(written.after) else ()
        text, is_first = written.after, False


@lru_cache(maxsize=1024)
def kind_by_name(names: str) -> Kind | None:
    """By an element's microdata, class and id."""
    return next((kind for kind, pattern in _NAMES.items() if re.search(pattern, _own(names))), None)


@lru_cache(maxsize=1024)
def names_other_date(names: str) -> bool:
    return bool(_OTHER_DATE.search(_own(names)))


@lru_cache(maxsize=1024)
def names_other_part(names: str) -> bool:
    """Whether a container is named as one for comments, for other pages or works, or for the site's masthead."""
    return bool(_OTHER_PART.search(_own(names)))


def _own(names: str) -> str:
    return _ABOUT_THE_CONTENT.sub("", names.lower())
