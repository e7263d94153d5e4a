"""Soft 404s: pages that answer 200, and say that there is no such page."""

import re
from urllib.parse import urlsplit

MAX_CHARACTERS = 600  # a page with more text of its own is about the error

# Each language's usual wordings, without punctuation.
_WORDINGS = r"""
    (?:(?:the|this|that)\ )?(?:requested\ )?
        (?:(?:page|file|document|content|article|post|product|url|resource|object)\ )?
        (?:you\ (?:requested|(?:are|were|re)\ looking\ for)\ )?
        (?:(?:was\ |is\ )?not\ found|(?:can\ ?not|can\ t|could\ not|couldn\ t)\ be\ found|does(?:\ not|n\ t)\ exist)
    |nothing\ (?:found|here)|no\ such\ page
    |we\ (?:can\ ?not|can\ t|could\ not|couldn\ t)\ find\ (?:that|this|the)\ page
    |(?:(?:die|diese)\ )?(?:(?:seite|datei)\ )?(?:wurde\ |konnte\ )?(?:leider\ )?nicht\ gefunden(?:\ werden)?
    |(?:(?:la|cette)\ )?(?:page\ )?(?:est\ )?(?:non\ trouvée?|introuvable|inexistante)|cette\ page\ n\ existe\ pas
    |(?:p[aá]gina\ )?(?:(?:no|não)\ encontrad[ao]|non\ trovat[ao]|niet\ gevonden|nu\ a\ fost\ găsită|negăsită)
    |no\ se\ (?:ha\ encontrado|encontró|encuentra)\ la\ página|pàgina\ no\ trobada|no\ s\ ha\ trobat\ la\ pàgina
    |sidan\ (?:hittades\ inte|kunde\ inte\ hittas|finns\ inte)|siden?\ (?:blev?\ )?ikke\ fun[dn]et|fant\ ikke\ siden
    |sivua\ ei\ löy(?:tynyt|dy)|lehte\ ei\ leitud|puslapis\ nerastas|az\ oldal\ nem\ található
    |nie\ znaleziono\ strony|stron[ay]\ nie\ (?:została\ znaleziona|znaleziono|istnieje)
    |stránka\ (?:nenalezena|nebyla\ nalezena|sa\ nenašla)|stranica\ nije\ pronađena|sayfa\ bulunamadı
    |(?:страница\ )?не\ найден[ао]|сторінк[ау]\ не\ знайден[ао]|страницата\ не\ е\ намерена
    |(?:η\ )?σελίδα\ δεν?\ βρέθηκε|(?:halaman|laman)\ tidak\ ditemukan|không\ tìm\ thấy\ trang
    |الصفحة\ غير\ موجودة|لم\ يتم\ العثور\ على\ الصفحة|صفحه\ (?:پیدا|یافت)\ نشد|(?:הדף|העמוד)\ לא\ נמצא
    |(?:पृष्ठ|पेज)\ नहीं\ मिला|ไม่พบหน้า\S*|페이지를\ 찾을\ 수\ 없(?:습니다|음)
    |(?:お探しの)?ページ[がは]見つかりません(?:でした)?|(?:页面|頁面|网页|網頁)(?:未找到|不存在|没有找到)|(?:未找到|找不到)(?:页面|頁面|网页|網頁)
"""
_ERROR = r"(?:http|error|erreur|errore|erro|fehler|fout|fel|błąd|chyba|hata|ошибка|oops|whoops|ups|sorry)"
_CODE = rf"(?:{_ERROR}\ ?)*404(?:\ ?{_ERROR})?"
_NOT_FOUND = re.compile(rf"{_CODE}|(?:{_CODE}\ ?|{_ERROR}\ )?(?:{_WORDINGS})(?:\ ?{_CODE})?", re.VERBOSE)
_TITLE_PARTS = re.compile(r" [-\u2013\u2014·•»«/:]+ |[|\uff5c]|: ")
_PUNCTUATION = re.compile(r"""[\s!-/:-@\[-`{-¿\u2010-\u2027\u3001\u3002\uff01\uff0c\uff1a]+""")
_NAMES_THE_ERROR = re.compile(r"(?<!\d)404(?!\d)|not.?found", re.IGNORECASE)
_ERROR_PAGE = re.compile(
    r"(?:/(?:\w\w(?:-\w\w)?|errors?))?/(?:error|page)?.?(?:404|not.?found)(?:\.\w+|/)?", re.I
)


def says_not_found(url: str, title: str, heading: str) -> bool:
    """Whether the heading, or the title apart from the site's name, says that and nothing else."""
    if not any(map(_says_it, (heading, *_TITLE_PARTS.split(title)))):
        return False
    # "/glossary/404" is about the error, while "/404.html" is where dead links lead.
    path = urlsplit(url).path
    return not _NAMES_THE_ERROR.search(path) or bool(_ERROR_PAGE.fullmatch(path))


def _says_it(text: str) -> bool:
    return bool(_NOT_FOUND.fullmatch(_PUNCTUATION.sub(" ", text.lower()).strip()))
