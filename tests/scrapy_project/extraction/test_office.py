"""Office files give their text as it is shown."""

import datetime
import re

import docx
import openpyxl
import pptx
import pytest
from pptx.chart.data import CategoryChartData

from scrapy_project.extraction.documents.number_formats import NumberFormat
from scrapy_project.extraction.documents.properties import Properties, is_real_title
from tests.scrapy_project.extraction.test_documents import read, saved
from tests.scrapy_project.extraction.test_formats import SAVED, edited, fixture
from tests.scrapy_project.extraction.test_hidden_text import paragraph, run, word_document

DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("d mmmm yyyy", 46090, "9 March 2026"),
        ("[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", 46090, "Monday, March 09, 2026"),
        ("[$-40C]d mmmm yyyy", 46090, "2026-03-09"),
        ("dd/mm/yy hh:mm;@", 46090.5625, "09/03/26 13:30"),
        ("h:mm AM/PM", 0.5625, "1:30 PM"),
        ("[h]:mm:ss", 1.5, "36:00:00"),
        ("yyyy", 1e30, "1e+30"),
        ("0%", 0.25, "25%"),
        ("0.0%", 0.12345, "12.3%"),
        ("0.00", 2.675, "2.68"),
        ("0", 2.5, "3"),
        ("#.##", 0.5, ".5"),
        ("00000", 501, "00501"),
        ("(000) 000-0000", 5551234567, "(555) 123-4567"),
        ("[$£-809]#,##0.00", -1234.5, "-£1,234.50"),
        ('0.0,,"M"', 2500000, "2.5M"),
        ("0.00E+00", 12345, "1.23E+04"),
        ("# ?/?", 1.5, "1 1/2"),
        ('"Yes";;"No"', 0, "No"),
        ('[<10]"few";General" pupils"', 12, "12 pupils"),
    ],
)
def test_number_formats(code, value, shown):
    assert NumberFormat(code, from_1904=False).number(value) == shown


def test_escapes_and_readings_in_cells():
    book = openpyxl.Workbook()
    book.active.append(["Harbour_x000D_\nloop", "Tokyo"])
    reading = '<t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>'
    assert (
        read("a.xlsx", edited(saved(book), (b"<t>Tokyo</t>", reading.encode()))).text
        == "Sheet\nHarbour loop 東京"
    )


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("bursary^2^ or locker^a^.", "bursary or locker."),
        ("fees^1,2^ apply", "fees apply"),
        ("in 2026^3^", "in 2026 3"),
        ("^2^Forms", "2 Forms"),
        ("4^th^ 2^e^ XIX^e^ M^me^ 5 km^2^ x^n^", "4th 2e XIXe Mme 5 km2 xn"),
    ],
)
def test_raised_text(marked, text):
    document = docx.Document()
    line = document.add_paragraph()
    for number, piece in enumerate(marked.split("^")):
        line.add_run(piece).font.superscript = bool(number % 2)
    assert read("a.docx", saved(document)).text == text


@pytest.mark.parametrize(("hidden", "text"), [(0, "Plan\nReview"), (1, "")])
def test_smartart(hidden, text):
    reference = f'<d:relIds xmlns:d="{DRAWING}/diagram" xmlns:r="{RELATIONSHIPS}" r:dm="art"/>'
    drawing = f'<w:drawing><wp:inline><wp:docPr hidden="{hidden}"/>{reference}</wp:inline></w:drawing>'
    relationship = (
        f'<Relationship Id="art" Type="{RELATIONSHIPS}/diagramData" Target="data.xml"/></Relationships>'
    )
    points = "".join(f"<d:pt><d:t><p><r><t>{it}</t></r></p></d:t></d:pt>" for it in ("Plan", "Review"))
    data = f'<d:dataModel xmlns:d="{DRAWING}/diagram" xmlns="{DRAWING}/main">{points}</d:dataModel>'
    body = saved(word_document(paragraph(run(inner=drawing))))
    assert (
        read(
            "a.docx", edited(body, (b"</Relationships>", relationship.encode()), **{"word/data.xml": data})
        ).text
        == text
    )


def test_wordart_and_charts():
    art = '<w:pict><v:shape><v:textpath string="Summer fair"/></v:shape></w:pict>'
    assert read("a.docx", saved(word_document(paragraph(run(inner=art))))).text == "Summer fair"
    deck, data = pptx.Presentation(), CategoryChartData()
    data.categories = ["Bus", "Bike"]
    data.add_series("Pupils", [1, 2])
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_chart(
        pptx.enum.chart.XL_CHART_TYPE.PIE, 0, 0, 9, 9, data
    ).chart.chart_title.text_frame.text = "Travel"
    assert read("a.pptx", saved(deck)).text == "Travel\nPupils Bus Bike"


@pytest.mark.parametrize(
    ("name", "vocabulary"), [("handbook.docx", "wordprocessingml"), ("fares.xlsx", "spreadsheetml")]
)
def test_strict_ooxml_with_the_properties_of_dot_net(name, vocabulary):
    changes = [
        (
            f"http://schemas.openxmlformats.org/{it}/2006/".encode(),
            f"http://purl.oclc.org/ooxml/{it}/".encode(),
        )
        for it in (vocabulary, "officeDocument", "drawingml")
    ]
    page = read(name, edited(fixture(name), *changes, (b"docProps/core.xml", b"package/services/1f.psmdcp")))
    assert (page.title, page.text) == (SAVED[name][0], read(name, fixture(name)).text)


def test_a_style_with_no_type_is_a_paragraph_style():
    body = edited(fixture("handbook.docx"), (b'<w:style w:type="paragraph"', b"<w:style"))
    assert read("a.docx", body) == read("a.docx", fixture("handbook.docx"))


def test_titles_that_programs_make_up():
    junk = "Untitled document|Layout 1|scan01.jpg|Book1|Présentation1|SKM_C45820031|C:\\a\\b|Scanned by CamScanner"
    real = (
        "Document retention|Book week|Design and technology|Node.js|Year 7|Scanning|Word problems|News 2026"
    )
    assert list(filter(is_real_title, re.split(r"\|", f"{junk}|{real}"))) == real.split("|")


def test_dates_of_templates_and_wrong_clocks_are_left_out():
    assert (
        read("a.docx", saved(docx.Document())).date == read("a.pptx", saved(pptx.Presentation())).date == ""
    )
    next_year = (datetime.date.today() + datetime.timedelta(366)).isoformat()
    for junk in ("", "1601-01-01T00:00:00Z", "2006-09-16T00:00:00Z", next_year):
        assert Properties(modified=junk, created="2026-03-02").date() == "2026-03-02"
