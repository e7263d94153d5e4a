import datetime
import struct
import tracemalloc
import zipfile
from io import BytesIO

import docx
import openpyxl
import pptx
import pytest

from index_builder.filetypes import FILETYPES
from index_builder.records import Anchor, Heading
from scrapy_project.extraction import UnreadableError, extract
from scrapy_project.extraction.formats import READERS


def read(name, body):
    return extract("http://a.test/" + name, body, "application/octet-stream").page


def saved(document):
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def pdf(pages, title=""):
    """A PDF with these lines on its pages, and a bookmark named "Fees" that leads to the last."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Lang(en-GB)/Outlines<</First 4 0 R>>>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(f'{5 + 2 * n} 0 R' for n in range(len(pages)))}]>>",
        f"<</Title({title})>>",
        f"<</Title(Fees)/Dest[{3 + 2 * len(pages)} 0 R/Fit]>>",
    ]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for lines in pages:
        text = "BT /F 10 Tf 14 TL 50 700 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{font}/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(text)}>>stream\n{text}\nendstream")
    body = "".join(f"{number} 0 obj\n{value}\nendobj\n" for number, value in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R>>\n%%EOF".encode()


def test_each_file_type_has_a_reader():
    assert READERS.keys() == FILETYPES.keys()


def test_pdf_has_paragraphs_headings_and_an_anchor_for_each_page():
    wrapped = [
        "Every pupil who travels by the school",
        "bus must carry a pass, and show it when re-",
        "quested.",
    ]
    page = read("a.pdf", pdf([["Travel", *wrapped], [], ["2. Fees", "None."]], title="Bus rules"))
    assert page.text.split("\n") == [
        "Travel",
        "Every pupil who travels by the school bus must carry a pass, and show it when requested.",
        "2. Fees",
        "None.",
    ]
    assert (page.title, page.lang, page.filetype) == ("Bus rules", "en-GB", "pdf")
    assert page.anchors == [Anchor("page=1", 0), Anchor("page=3", 2)]
    assert page.headings == [Heading("2. Fees", 1, 2)]


@pytest.mark.parametrize("title", ["", "Untitled-1", "Microsoft Word - final2.doc", "rules.dvi"])
def test_a_title_that_a_program_made_up_gives_way_to_the_first_line(title):
    assert read("a.pdf", pdf([["Travel", "Text"]], title)).title == "Travel"


def test_a_pdf_without_text_is_known_by_its_file_name():
    page = read("Term%20dates.pdf", pdf([[]]))
    assert (page.title, page.text, page.anchors) == ("Term dates", "", [])


def test_a_pdf_that_is_sent_as_html_is_still_a_pdf():
    assert extract("http://a.test/get", pdf([["Travel"]]), "text/html").page.text == "Travel"


def test_docx():
    document = docx.Document()
    document.core_properties.title = "Handbook"
    document.add_heading("Uniform", 2)
    paragraph = document.add_paragraph("Ties are ")
    paragraph.add_run("g").bold = True
    paragraph.add_run("reen\tand\ngold.")
    document.add_table(1, 2).rows[0].cells[1].text = "Blazer"
    document.sections[0].footer.paragraphs[0].text = "Hill School"
    page = read("a.docx", saved(document))
    assert page.text == "Uniform\nTies are green and gold.\nBlazer\nHill School"
    assert (page.title, page.headings, page.boilerplate) == ("Handbook", [Heading("Uniform", 2, 0)], [(3, 4)])


def test_pptx():
    presentation = pptx.Presentation()
    slide, hidden = (presentation.slides.add_slide(presentation.slide_layouts[1]) for _ in range(2))
    slide.shapes.title.text = "Volcanoes"
    slide.placeholders[1].text = "Lava\nAsh"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Etna"
    slide.notes_slide.notes_text_frame.text = "Show the film"
    hidden.shapes.title.text = "Answers"
    hidden.element.set("show", "0")
    page = read("a.pptx", saved(presentation))
    assert page.text == "Volcanoes\nLava\nAsh\nEtna\nShow the film"
    assert (page.title, page.headings) == ("Volcanoes", [Heading("Volcanoes", 2, 0)])


def test_xlsx():
    book = openpyxl.Workbook()
    book.active.title = "Trips"
    book.active.append(["Zoo", None, datetime.date(2026, 5, 4), 0.1 + 0.2, 12.0])
    book.active["XFD9000"] = "Far away"
    hidden = book.create_sheet("Salaries")
    hidden["A1"], hidden.sheet_state = "secret", "hidden"
    page = read("trips.xlsx", saved(book))
    assert page.text == "Trips\nZoo 2026-05-04 0.3 12\nFar away"
    assert (page.title, page.headings) == ("trips", [Heading("Trips", 2, 0)])


def test_plain_text_is_unwrapped_and_never_read_as_markup():
    body = "Notes\r\n\r\nThis line is long enough to have been\r\nwrapped <b>here</b>.\x1b[0m\0\r\n- one\r\n- two\r\n"
    page = read("a.txt", body.encode())
    assert page.text == "Notes\nThis line is long enough to have been wrapped <b>here</b>.\n- one\n- two"
    assert page.title == "Notes"


def test_chinese_lines_are_joined_without_a_space():
    line = "这是一行很长的中文文字它在页面的边缘被折"
    assert read("a.txt", f"{line}\n断了".encode()).text == f"{line}断了"


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.pptx", "a.xlsx", "a.txt", "a.png"])
def test_a_damaged_file_is_unreadable(name):
    with pytest.raises(UnreadableError):
        read(name, b"PK\3\4\0\0 not what it claims")


@pytest.fixture(scope="module")
def bomb():
    file = BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("[Content_Types].xml", "w") as member,
    ):
        member.writelines([b" " * (1 << 20)] * 257)
    return file.getvalue()


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx"])
def test_a_zip_bomb_is_refused(name, bomb):
    with pytest.raises(UnreadableError, match="unpacks to more than"):
        read(name, bomb)


def test_a_zip_bomb_that_understates_its_size_is_never_inflated(bomb):
    liar = bomb.replace(struct.pack("<I", 257 << 20), struct.pack("<I", 1000))
    tracemalloc.start()
    try:
        with pytest.raises(UnreadableError, match="damaged"):
            read("a.docx", liar)
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()
