"""What a file says about itself, and which of that was made up by a program."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from index_builder.dates import iso_date
from index_builder.filetypes import BY_EXTENSION

# What programs and scanners write when the author has given no title.
_DEFAULT_NAMES = """
    untitled unnamed unknown none null no.title title new blank default normal print output
    microsoft ms word excel powerpoint office adobe acrobat photoshop pdf google
    document doc presentation spreadsheet workbook worksheet slide book sheet page layout design drawing publication
    scan scanned image img dsc camscanner from by
    sans.titre sans.nom classeur présentation diapositive unbenannt ohne.titel dokument mappe präsentation folie
    sin.título sem.título senza.titolo documento libro presentación presentazione apresentação diapositiva de.powerpoint
    naamloos без.названия документ презентация книга слайд 無題 无标题 未命名 演示文稿 プレゼンテーション
"""
_NO_TITLE = re.compile(
    rf"[\W\d_]*+(?:(?:{'|'.join(_DEFAULT_NAMES.split())})(?![^\W\d_])[\W\d_]*+){{0,4}}"
    r"|microsoft (?:office )?(?:word|powerpoint|excel|visio|publisher) - .*"
    r"|.*\.(?:ai|cdr|docx?|dvi|eps|html?|indd|jpe?g|od[gpst]|pages|pdf|pmd|png|pptx?|psd?|pub|qx[dp]|rtf|tex|tiff?|tmp"
    r"|txt|xlsx?)|(?:[a-z]:\\|\\\\|file:|https?://|about:).*|[a-z]{0,5}[\d_-]{8,}|sk?m\w*\d{8}|[\da-f-]{24,}",
    re.IGNORECASE,
)
# The dates in the templates of Excel, PowerPoint, python-pptx and python-docx, and ReportLab's fixed one.
_TEMPLATE_DATES = (
    *("1996-10-14", "1996-12-17", "2006-09-16", "2015-06-05", "2006-08-16"),
    *("2013-01-27T09:1", "2013-12-23T23:15", "2000-01-01"),
)
_EARLIEST = "1985"


class Properties(NamedTuple):
    title: str = ""
    description: str = ""
    lang: str = ""
    modified: str = ""
    created: str = ""

    def date(self) -> str:
        """When it was last saved, else when it was made, unless no person did so then."""
        latest = (date.today() + timedelta(2)).isoformat()
        dates = map(iso_date, (self.modified, self.created))
        return next(
            (it for it in dates if _EARLIEST < it < latest and not it.startswith(_TEMPLATE_DATES)), ""
        )


def is_real_title(title: str) -> bool:
    return not _NO_TITLE.fullmatch(title)


def title_from_name(name: str) -> str:
    stem, _, extension = name.rpartition(".")
    return (stem if stem and extension.lower() in BY_EXTENSION else name).replace("_", " ")
