"""What kind of file an address or a Content-Type header stands for."""

from email.message import Message

_OFFICE = "application/vnd.openxmlformats-officedocument."
_BY_MEDIA_TYPE = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/plain": "txt",
    "text/csv": "txt",
    "text/markdown": "txt",
    "application/pdf": "pdf",
    "application/x-pdf": "pdf",
    _OFFICE + "wordprocessingml.document": "docx",
    _OFFICE + "presentationml.presentation": "pptx",
    _OFFICE + "spreadsheetml.sheet": "xlsx",
}
# What servers say when they don't know, want a file saved, or use an old Office type for a new file.
_VAGUE_MEDIA_TYPES = {
    "",
    "application/binary",
    "application/download",
    "application/force-download",
    "application/msword",
    "application/octet-stream",
    "application/vnd.ms-excel",
    "application/vnd.ms-powerpoint",
    "application/x-download",
    "application/zip",
    "binary/octet-stream",
}
_DOCUMENTS = {"pdf", "docx", "pptx", "xlsx"}
_BY_ENDING = {"html": "html", "htm": "html", "xhtml": "html", "txt": "txt", "md": "txt"} | {
    ending: ending for ending in _DOCUMENTS
}
_UNREADABLE_ENDINGS = frozenset(
    """
    avif bmp eps gif heic ico jpeg jpg png psd svg svgz tif tiff webp
    aac avi flac flv m4a m4v mkv mov mp3 mp4 mpeg mpg oga ogg ogv opus swf wav webm wma wmv
    7z apk bin bz2 deb dll dmg egg exe gz iso jar msi rar rpm tar tgz wasm whl xz zip zst
    doc dvi epub odg odp ods odt pps ppt ps rtf xls
    atom css eot ics js json mjs otf rss ttf woff woff2
    """.split()  # noqa: SIM905
)


def filetype_of(url: str, content_type: str) -> str | None:
    """The kind of file that a response holds, or None if it cannot be read."""
    media_type = _media_type(content_type)
    if media_type not in _VAGUE_MEDIA_TYPES:
        return _BY_MEDIA_TYPE.get(media_type)
    ending = _ending(url)
    return _BY_ENDING.get(ending) if media_type or ending else "html"


def declared_type(content_type: str, disposition: str) -> str:
    """The Content-Type header; where that is vague, the type of the file that Content-Disposition names."""
    if disposition and _media_type(content_type) in _VAGUE_MEDIA_TYPES:
        headers = Message()
        headers["Content-Disposition"] = disposition
        filetype = _BY_ENDING.get(headers.get_filename("").rpartition(".")[2].lower())
        return next((name for name, kind in _BY_MEDIA_TYPE.items() if kind == filetype), content_type)
    return content_type


def names_unreadable_file(url: str) -> bool:
    return _ending(url) in _UNREADABLE_ENDINGS


def is_document(url: str) -> bool:
    """Whether the address names a PDF or an Office file."""
    return _ending(url) in _DOCUMENTS


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def _ending(url: str) -> str:
    """What follows the last dot of the file name, in lower case."""
    path = url.partition("?")[0].partition("://")[2].partition("/")[2]
    _, dot, ending = path.rpartition("/")[2].partition(";")[0].rpartition(".")
    return ending.lower() if dot else ""
