"""What Word, Excel and PowerPoint do not show is left out."""

from io import BytesIO
from zipfile import ZipFile

import docx
import openpyxl
import pptx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.scrapy_project.extraction.test_documents import read, saved

NAMESPACES = nsdecls("w", "wp", "m") + ' xmlns:v="urn:schemas-microsoft-com:vml"'
VANISH, SHOW = "<w:vanish/>", '<w:vanish w:val="false"/>'
STYLES = [  # type, id, what it is based on, and its run properties
    ("character", "Answer", "", VANISH),
    ("character", "Hint", "Answer", ""),
    ("character", "Shown", "Answer", SHOW),
    ("character", "Loop", "Loop", ""),
    ("paragraph", "Note", "", VANISH),
    ("paragraph", "Subnote", "Note", ""),
    ("paragraph", "Subsubnote", "Subnote", ""),
    ("table", "Key", "", VANISH),
]


def run(properties="", inner="<w:t>word</w:t>"):
    return f"<w:r><w:rPr>{properties}</w:rPr>{inner}</w:r>"


def paragraph(inner=None, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{inner or run()}</w:p>"


def table(whole="", row="", cell=""):
    cells = f"<w:tc><w:tcPr>{cell}</w:tcPr>{paragraph()}</w:tc>"
    return f"<w:tbl><w:tblPr>{whole}</w:tblPr><w:tr><w:trPr>{row}</w:trPr>{cells}</w:tr></w:tbl>"


def drawing(attributes=""):
    return f"<w:drawing><wp:anchor><wp:docPr {attributes}/>{paragraph()}</wp:anchor></w:drawing>"


def elements(xml):
    return list(parse_xml(f"<w:body {NAMESPACES}>{xml}</w:body>"))


def word_document(body, styles=()):
    document = docx.Document()
    for kind, name, base, properties in styles:
        based_on = base and f'<w:basedOn w:val="{base}"/>'
        style = f'<w:style w:type="{kind}" w:styleId="{name}">{based_on}<w:rPr>{properties}</w:rPr></w:style>'
        document.styles.element.extend(elements(style))
    document.element.body[:0] = elements(body)
    return document


@pytest.mark.parametrize("styles", [[], STYLES], ids=["plain", "styled"])
@pytest.mark.parametrize(
    ("body", "is_shown"),
    [
        (paragraph(run(VANISH)), False),
        (paragraph(run('<w:vanish w:val="1"/>')), False),
        (paragraph(run(SHOW)), True),
        (paragraph(run("<w:webHidden/>")), True),
        (paragraph(run(f"<w:rPrChange><w:rPr>{VANISH}</w:rPr></w:rPrChange>")), True),
        (paragraph(properties=f"<w:rPr>{VANISH}<w:del/></w:rPr>"), True),  # only the paragraph's mark
        (paragraph(f"<m:oMath><m:r><w:rPr>{VANISH}</w:rPr><m:t>word</m:t></m:r></m:oMath>"), False),
        (paragraph(f"<w:moveFrom>{run()}</w:moveFrom>"), False),
        (paragraph(f"<w:moveTo>{run()}</w:moveTo>"), True),
        (paragraph(f"<w:del>{run(inner=drawing())}</w:del>"), False),
        (paragraph(run(inner=drawing())), True),
        (paragraph(run(VANISH, drawing())), False),
        (paragraph(run(inner=drawing('hidden="1"'))), False),
        (
            paragraph(
                run(inner=f'<w:pict><v:shape style="visibility: hidden">{paragraph()}</v:shape></w:pict>')
            ),
            False,
        ),
        (table(cell='<w:vMerge w:val="restart"/>'), True),
        (table(cell="<w:vMerge/>"), False),
        (table(row="<w:hidden/>"), False),
        (table(row="<w:del/>"), False),
    ],
    ids=lambda value: "",
)
def test_hidden_parts_of_a_word_document(body, is_shown, styles):
    assert read("a.docx", saved(word_document(body, styles))).text == ("word" if is_shown else "")


@pytest.mark.parametrize(
    ("body", "is_shown"),
    [
        (paragraph(run('<w:rStyle w:val="Answer"/>')), False),
        (paragraph(run('<w:rStyle w:val="Hint"/>')), False),
        (paragraph(run('<w:rStyle w:val="Shown"/>')), True),
        (paragraph(run('<w:rStyle w:val="Loop"/>')), True),
        (paragraph(run(f'<w:rStyle w:val="Answer"/>{SHOW}')), True),
        (paragraph(properties='<w:pStyle w:val="Subsubnote"/>'), False),
        (paragraph(run(SHOW), '<w:pStyle w:val="Note"/>'), True),
        (table('<w:tblStyle w:val="Key"/>'), False),
    ],
    ids=lambda value: "",
)
def test_styles_hide_text(body, is_shown):
    assert read("a.docx", saved(word_document(body, STYLES))).text == ("word" if is_shown else "")


def test_the_default_style_hides_text():
    document = word_document(paragraph() + paragraph(run(SHOW, "<w:t>shown</w:t>")))
    document.styles["Normal"].font.hidden = True
    assert read("a.docx", saved(document)).text == "shown"


def test_notes_and_headers_that_word_does_not_show():
    cited = [run(it, f'<w:footnoteReference w:id="{number}"/>') for number, it in enumerate(["", VANISH])]
    document = word_document(paragraph("".join(cited)))
    notes = "".join(
        f'<w:footnote w:id="{number}">{paragraph(run(inner=f"<w:t>Note {number}</w:t>") + run(VANISH))}</w:footnote>'
        for number in range(2)
    )
    blob = f"<w:footnotes {NAMESPACES}>{notes}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", blob, document.part.package)
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    section = document.sections[0]
    section.first_page_header.paragraphs[0].text = "First"
    section.even_page_footer.paragraphs[0].text = "Even"
    assert read("a.docx", saved(document)).text == "Note 0"
    section.different_first_page_header_footer = document.settings.odd_and_even_pages_header_footer = True
    assert read("a.docx", saved(document)).text == "Note 0\nFirst\nEven"


@pytest.mark.parametrize(("given", "title"), [("", "Quiz"), ("Answer key", "Quiz"), ("Term 1", "Term 1")])
def test_a_title_never_comes_from_hidden_text(given, title):
    document = docx.Document()
    document.add_heading("Answer key", 0).runs[0].font.hidden = True
    document.add_paragraph("Quiz")
    presentation = pptx.Presentation()
    for text, shown in (("Answer key", "0"), ("Quiz", "1")):
        slide = presentation.slides.add_slide(presentation.slide_layouts[0])
        slide.shapes.title.text = text
        slide.element.set("show", shown)
    for name, file in (("a.docx", document), ("a.pptx", presentation)):
        file.core_properties.title = given
        page = read(name, saved(file))
        assert (page.title, page.text) == (title, "Quiz")


def test_hidden_shapes():
    presentation = pptx.Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts[1])
    group = slide.shapes.add_group_shape()
    slide.shapes.title.text = group.shapes.add_textbox(0, 0, 9, 9).text = "secret"
    slide.notes_slide.notes_text_frame.text = "secret"
    slide.placeholders[1].text = "Lava"
    first, covered = slide.shapes.add_table(1, 2, 0, 0, 9, 9).table.iter_cells()
    first.merge(covered)
    first.text, covered.text = "Ash", "secret"
    for shape in (slide.shapes.title, group, slide.notes_slide.notes_placeholder):
        shape.element[0][0].set("hidden", "1")
    page = read("a.pptx", saved(presentation))
    assert (page.title, page.text, page.headings) == ("Lava", "Lava\nAsh", [])


def test_hidden_rows_columns_and_cells():
    book = openpyxl.Workbook()
    sheet = book.active
    for row in range(1, 9):
        sheet.append([f"{column}{row}" for column in "ABCDEFGH"])
    sheet.row_dimensions[2].hidden = True
    sheet.row_dimensions[3].height = 7.5
    sheet.row_dimensions.group(4, 5, hidden=True)
    sheet.row_dimensions[6].collapsed = True  # the group's summary row
    sheet.column_dimensions.group("B", "D", hidden=True)
    sheet.column_dimensions["F"].width = 7.5
    sheet.merged_cells.add("G6:H7")  # as LibreOffice merges: the covered cells keep their values
    with ZipFile(BytesIO(saved(book))) as whole, ZipFile(edited := BytesIO(), "w") as copy:
        for name in whole.namelist():  # openpyxl cannot write a size of zero
            copy.writestr(name, whole.read(name).replace(b'="7.5"', b'="0"'))
    assert read("a.xlsx", edited.getvalue()).text == "Sheet\nA1 E1 G1 H1\nA6 E6 G6\nA7 E7\nA8 E8 G8 H8"


@pytest.mark.parametrize(
    ("number_format", "shown"),
    [
        (";;;", ""),
        ('"";"";"";""', ""),
        ('[Red]"***";"***";**;"n;a"', ""),
        (";;", "text"),
        ("0;;;@", "5 text 9"),
        ("0;-0;", "5 -5 text 9"),
        ("#,##0.00_);[Red](#,##0.00)", "5.00 (5.00) 0.00 text 9.00"),
        ('[=1]"Yes";General', "5 -5 0 text 9"),
        ("@", "5 -5 0 text 9"),
    ],
)
def test_number_formats_that_hide_a_value(number_format, shown):
    book = openpyxl.Workbook()
    book.active.append([5, -5, 0, "text", 9])
    for cell in book.active[1]:
        cell.number_format = number_format
    assert read("a.xlsx", saved(book)).text == f"Sheet\n{shown}".strip()
