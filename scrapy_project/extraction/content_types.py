"""What kind of file an address or a Content-Type header stands for."""

import re
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote, urlsplit

from index_builder.filetypes import BY_EXTENSION, BY_MEDIA_TYPE, FILETYPES, extension_of

UNKNOWN = "unknown"  # in place of a file type: only the bytes can tell

# What servers say when they don't know, want a file saved, or know only its container or its family.
_VAGUE_MEDIA_TYPE = re.compile(
    r"|.*(octet-?stream|download|binary|unknown)"
    r"|application/((x-)?zip(-compressed)?|cdfv2|x-cfb|x-ole-storage|.*(word|excel|powerpoint|office|opendocument).*)"
)
_UNREADABLE_EXTENSIONS = frozenset(
    """
    avif bmp eps gif heic ico jpeg jpg png psd svg svgz tif tiff webp
    aac avi flac flv m4a m4v mkv mov mp3 mp4 mpeg mpg oga ogg ogv opus swf wav webm wma wmv
    7z apk bin bz2 deb dll dmg egg exe gz iso jar msi rar rpm tar tgz wasm whl xz zip zst
    dvi odg ps
    atom css eot ics js json mjs otf rss ttf woff woff2
    """.split()  # noqa: SIM905
)


def filetype_of(url: str, content_type: str) -> str | None:
    """The kind of file that a response seems to hold, or None if it is not worth downloading."""
    media_type, extension = _media_type(content_type), extension_of(url)
    declared, named = BY_MEDIA_TYPE.get(media_type), BY_EXTENSION.get(extension)
    if declared == "html" or not (media_type or extension):
        return "html"
    if named not in (None, "html", "txt"):  # servers often have a wrong type for these
        return named
    if declared or not _VAGUE_MEDIA_TYPE.fullmatch(media_type):
        return declared
    return None if extension in _UNREADABLE_EXTENSIONS else named or UNKNOWN


def declared_type(content_type: str, disposition: str) -> str:
    """The Content-Type header, with the type of the file that Content-Disposition names if that says more."""
    media_type = _media_type(content_type)
    if not disposition or media_type.startswith(("image/", "audio/", "video/", "text/html")):
        return content_type
    extension = _download_name(disposition).rpartition(".")[2].lower()
    if filetype := BY_EXTENSION.get(extension):
        return FILETYPES[filetype].media_types[0] + "".join(content_type.partition(";")[1:])
    if extension in _UNREADABLE_EXTENSIONS and _VAGUE_MEDIA_TYPE.fullmatch(media_type):
        return f"file/{extension}"  # no longer vague, so it is not downloaded
    return content_type


def file_name(url: str, headers: dict[str, str]) -> str:
    """The name that a browser would save the response under."""
    name = _download_name(headers.get("content-disposition", ""))
    return name or unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])


def _download_name(disposition: str) -> str:
    headers = Message()
    headers["Content-Disposition"] = disposition
    # `filename*` comes as a tuple, and outranks the plain `filename` that is sent beside it for old browsers.
    names = [value for key, value in headers.get_params([], "Content-Disposition") if key == "filename"]
    name = collapse_rfc2231_value(max(names, key=lambda it: isinstance(it, tuple), default=""))
    return re.split(r"[/\\]", unquote(name))[-1]


def names_unreadable_file(url: str) -> bool:
    return extension_of(url) in _UNREADABLE_EXTENSIONS


def is_document(url: str) -> bool:
    """Whether the address names a file to download, such as a PDF."""
    filetype = BY_EXTENSION.get(extension_of(url))
    return filetype is not None and FILETYPES[filetype].is_document


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()
