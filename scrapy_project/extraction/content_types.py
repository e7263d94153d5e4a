"""What kind of file an address or a Content-Type header stands for."""

from email.message import Message

from index_builder.filetypes import BY_EXTENSION, BY_MEDIA_TYPE, FILETYPES, extension_of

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
_UNREADABLE_EXTENSIONS = frozenset(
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
        return BY_MEDIA_TYPE.get(media_type)
    extension = extension_of(url)
    return BY_EXTENSION.get(extension) if media_type or extension else "html"


def declared_type(content_type: str, disposition: str) -> str:
    """The Content-Type header; where that is vague, the type of the file that Content-Disposition names."""
    if disposition and _media_type(content_type) in _VAGUE_MEDIA_TYPES:
        headers = Message()
        headers["Content-Disposition"] = disposition
        filetype = BY_EXTENSION.get(headers.get_filename("").rpartition(".")[2].lower())
        return FILETYPES[filetype].media_types[0] if filetype else content_type
    return content_type


def names_unreadable_file(url: str) -> bool:
    return extension_of(url) in _UNREADABLE_EXTENSIONS


def is_document(url: str) -> bool:
    """Whether the address names a PDF or an Office file."""
    filetype = BY_EXTENSION.get(extension_of(url))
    return filetype is not None and FILETYPES[filetype].is_document


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()
