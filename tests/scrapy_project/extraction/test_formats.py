"""Every format gives the text that its program shows, whatever the server calls the file."""

import gzip
import random
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from index_builder.filetypes import recorded_filetype
from index_builder.records import Heading
from scrapy_project.extraction import UnreadableError, extract
from tests.commands import found
from tests.scrapy_project.crawling import crawl, run
from tests.scrapy_project.extraction.test_documents import read
from tests.site import Reply, page

FILES = Path(__file__).parent / "files"
HANDBOOK = """Uniform
Ties are green and gold.
Ask for a bursary or a locker by the 4th.
Café, Ελλάδα, 東京大学
See the shop.
Blazer
Navy
Forms are in the office.
Label everything
Hill School"""
FARES = "Routes\nHarbour loop 9 March 2026 25% £1,234.50\nCafé Ελλάδα\nExact change only"
VOLCANOES = "Volcanoes\nLava\nCafé, Ελλάδα\nEtna\nShow the film\nGeysers"
SAVED = {
    **{f"handbook.{it}": ("Pupils’ handbook", HANDBOOK) for it in ("odt", "doc", "docx", "rtf")},
    **{f"fares.{it}": ("Bus fares", FARES) for it in ("ods", "xls", "xlsx")},
    **{f"volcanoes.{it}": ("Year 8 geography", VOLCANOES) for it in ("odp", "ppt")},
}


def fixture(name):
    path = FILES / name
    return path.read_bytes() if path.exists() else gzip.decompress((FILES / f"{name}.gz").read_bytes())


def edited(body, *replacements, **added):
    """A zip archive with some bytes replaced in every member, and some members added."""
    with ZipFile(BytesIO(body)) as old, ZipFile(file := BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as new:
        members = {name: old.read(name) for name in old.namelist()}
        for before, after in replacements:
            assert any(before in data for data in members.values()), before
            members = {
                name.replace(before.decode(), after.decode()): data.replace(before, after)
                for name, data in members.items()
            }
        for name, data in (members | added).items():
            new.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("content_type", ["application/octet-stream", "text/html", "application/pdf"])
def test_files_that_libreoffice_saved(name, content_type):
    page = extract("http://a.test/get", fixture(name), content_type).page
    title, text = SAVED[name]
    assert sorted(page.text.split("\n")) == sorted(text.split("\n"))
    assert (page.title, page.filetype, page.date[:10]) == (title, name.partition(".")[2], "2026-03-09")
    assert page.headings[0].text == text.partition("\n")[0]
    assert len(page.boilerplate) == name.startswith("handbook")


def test_epub():
    book = edited(fixture("handbook.epub"), (b"<head>", b"<head><title/>"))
    page = read("get", book)
    assert (page.title, page.filetype) == ("Pupils’ handbook", "epub")
    assert page.text.startswith("Uniform\nTies are green and gold.\nAsk for a bursary ")


def test_a_book_with_drm_is_refused():
    lock = '<encryption><CipherReference URI="OEBPS/sections/section0001.xhtml"/></encryption>'
    with pytest.raises(UnreadableError, match="DRM"):
        read("a.epub", edited(fixture("handbook.epub"), **{"META-INF/encryption.xml": lock}))


def test_a_crawl_makes_every_format_searchable(serve):
    routes = {
        f"/get?id={number}": Reply(fixture(name), type="application/octet-stream")
        for number, name in enumerate(SAVED)
    }
    routes["/book.epub"] = Reply(fixture("handbook.epub"), type="text/plain")
    routes["/notes.md"] = Reply("## Trips\n", type="text/plain")
    named = {"Content-Disposition": 'attachment; filename="Bus fares.csv"'}
    routes["/download.php?id=7"] = Reply("Harbour,2", type="application/vnd.ms-excel", headers=named)
    crawled = crawl(serve({"/": page("Home", *routes), **routes}).url)
    expected = [(name.partition(".")[2], title) for name, (title, _) in SAVED.items()]
    expected += [("epub", "Pupils’ handbook"), ("md", "Trips"), ("csv", "Bus fares")]
    assert [(it.filetype, it.title) for it in crawled.pages[1:]] == expected
    for stored in crawled.pages[1:]:
        assert found(f"{stored.text.split()[0]} filetype:{stored.filetype}") == [stored.url]


def test_files_from_other_programs(outside_data):
    folder = outside_data / "documents"
    for line in (folder / "expected.tsv").read_text().splitlines():
        name, phrase = line.split("\t")
        assert phrase in read(name, (folder / name).read_bytes()).text


def test_reading_html_loads_no_library_for_documents():
    code = (
        "import sys; from scrapy_project.workers.reading import warm_up; warm_up(); "
        "print(*{'cmarkgfm', 'olefile', 'pypdf', 'pypdfium2', 'xlrd'} & set(sys.modules))"
    )
    done = run(sys.executable, "-c", code)
    assert (done.returncode, done.stdout) == (0, "\n")


@pytest.mark.parametrize(
    ("name", "body", "filetype", "text"),
    [
        ("a.xls", b"<html><table><tr><td>Zoo</table>", "html", "Zoo"),
        ("a.xls", b"Zoo\t12\r\n", "csv", "Zoo 12"),
        ("a.doc", b"{\\rtf1 Zoo}", "rtf", "Zoo"),
        ("get", b"<!DOCTYPE html><p>Zoo", "html", "Zoo"),
    ],
)
def test_a_file_that_is_not_what_its_name_says(name, body, filetype, text):
    page = read(name, body)
    assert (page.filetype, page.text) == (filetype, text)


@pytest.mark.parametrize(
    ("disposition", "title"),
    [
        ("", "get"),
        ('attachment; filename="C:\\\\Users\\\\me\\\\Bus_fares.csv"', "Bus fares"),
        ("attachment; filename=menu.csv; filename*=UTF-8''Men%C3%BC.csv", "Menü"),
    ],
)
def test_a_download_is_titled_by_its_file_name(disposition, title):
    assert (
        extract(
            "http://a.test/get", b"a,b", "text/csv", headers={"content-disposition": disposition}
        ).page.title
        == title
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("start", ["", "\n", "sep=,\n"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_csv_as_people_save_it(encoding, newline, start, delimiter):
    text = (
        (start + 'Dish,Price\n\n"Café\ncrème^ ""large""", "£3^50"\n')
        .replace(",", delimiter)
        .replace("^", ",")
    )
    page = read("menu.csv", text.replace("\n", newline).encode(encoding))
    assert (page.title, page.text) == ("menu", 'Dish Price\nCafé crème, "large" £3,50')


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markdown(encoding, newline):
    text = "## Trips {#top}\n\nTo the **z**oo\nand [back](a.md).<!-- secret -->\n\n| a | b |\n| - | - |\n"
    page = read("a.md", text.replace("\n", newline).encode(encoding))
    assert (page.title, page.headings) == ("Trips", [Heading("Trips", 2, 0)])
    assert page.text.split() == ["Trips", "To", "the", "zoo", "and", "back.", "a", "b"]
    front = '---\ntitle: "Days out"\ndate: 2026-03-09\nowner: secret\n---\nText'
    page = read("a.md", front.replace("\n", newline).encode(encoding))
    assert (page.title, page.date, page.text) == ("Days out", "2026-03-09", "Text")


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        (r"a\v b\v0 c{\deleted d}{\*\annotation e}{\*\new f}", "ac"),
        (r"{\v a{\footnote\plain b}}c", "c"),
        (r"{\stylesheet{\*\cs9\v Answer;}}a{\cs9 b}", "a"),
        (r"a{\headerf b}", "a"),
        (r"\titlepg a{\headerf b}", "a\nb"),
        (r"{\shp{\*\shpinst{\sp{\sn fHidden}{\sv 1}}{\shptxt a}}{\shprslt a}}b", "b"),
        (r"{\fonttbl{\f1\fcharset204 X;}{\f2\fcharset128 Y;}}\'e9{\f1\'e4\'e0}{\f2\'83e}", "éдаテ"),
        (r"\u233?\uc2\u26481\'93\'8c\uc0\u-10179\u-8704 !", "é東😀!"),
        (r"a{\pict\bin2 }}}b\{\\", "ab{\\"),
        (r"{\field{\*\fldinst HYPERLINK x}{\fldrslt a}}{\upr{b}{\*\ud{c}}}", "ac"),
    ],
)
def test_rtf(rtf, text):
    assert read("a.rtf", f"{{\\rtf1\\ansi {rtf}}}".encode()).text == text


@pytest.mark.parametrize(
    "hidden",
    [
        '<text:section text:display="none"><text:p>secret</text:p></text:section>',
        '<text:p><text:hidden-paragraph text:is-hidden="true"/>secret</text:p>',
        '<text:p><text:hidden-text text:is-hidden="true">secret</text:hidden-text></text:p>',
    ],
)
def test_hidden_parts_of_opendocument_text(hidden):
    body = edited(
        fixture("handbook.odt"), (b"</office:text>", f"{hidden}<text:p>Last</text:p></office:text>".encode())
    )
    assert read("a.odt", body).text.endswith("Label everything\nLast\nHill School")


def test_repeated_rows_and_cells_are_read_once():
    cell = '<table:table-cell table:number-columns-repeated="999999999"><text:p>Again</text:p></table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="999999999">{cell}</table:table-row></table:table>'
    assert (
        read("a.ods", edited(fixture("fares.ods"), (b"</table:table>", row.encode()))).text.count("Again")
        == 1
    )


@pytest.mark.parametrize(
    ("name", "member"),
    [("handbook.odt", "content.xml"), ("handbook.epub", "OEBPS/sections/section0001.xhtml")],
)
def test_zip_bombs_are_refused(name, member):
    with pytest.raises(UnreadableError, match="unpacks to more than"):
        read(name, edited(fixture(name), **{member: b" " * (129 << 20)}))


def test_entities_are_neither_expanded_nor_fetched(tmp_path):
    (tmp_path / "private").write_text("secret")
    private = (tmp_path / "private").as_uri()
    entities = f'<!DOCTYPE a [<!ENTITY a "secret"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "{private}">]>'
    start = b"<office:document-content"
    body = edited(fixture("handbook.odt"), (start, entities.encode() + start), (b"Navy", b"Na&b;&c;vy"))
    assert "\nNavy\n" in read("a.odt", body).text


@pytest.mark.parametrize("name", ["handbook.doc", "fares.xls", "handbook.rtf"])
def test_damage_gives_text_or_a_clear_error(name):
    rng, outcomes = random.Random(1), set()
    for _ in range(100):
        body = bytearray(fixture(name))
        for at in rng.choices(range(len(body)), k=20):
            body[at] = rng.randrange(256)
        try:
            outcomes.add(bool(read(name, bytes(body)).text.encode()))
        except UnreadableError:
            outcomes.add(False)
    assert True in outcomes


def test_older_records_of_csv_and_markdown_have_their_own_type():
    recorded = [("txt", "a.md"), ("txt", "a.CSV"), ("txt", "a.pdf"), ("html", "a.md"), ("", "a.odt")]
    assert [recorded_filetype(kind, f"http://a.test/{name}") for kind, name in recorded] == [
        "md",
        "csv",
        "txt",
        "html",
        "odt",
    ]
