"""A PDF gives its text as a reader sees it, on scanned pages too."""

import os
import shutil
import time

import pypdfium2
import pytest

from scrapy_project.extraction import extract
from tests.scrapy_project.extraction.test_documents import pdf as pdf_with_lines

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
FONT = "/Type/Font/Subtype/Type1/BaseFont/Helvetica"


def stream(data, entries=""):
    return f"<<{entries}/Length {len(data)}>>stream\n{data}\nendstream"


def pdf(text="", *, font="", page="", catalog="", info="", extra=(), drawing="", count=1):
    """Pages that all show the same. The `extra` objects are numbered from 4."""
    resources = f"/Font<</F<<{FONT}{font}>>>>" + ("/XObject<</I 4 0 R>>" if drawing else "")
    first = 4 + len(extra)
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {count}/Kids[{' '.join(f'{first + n} 0 R' for n in range(count))}]>>",
        stream(f"{drawing} BT /F 10 Tf 14 TL 20 150 Td {text} ET"),
        *extra,
        *[f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 3 0 R/Resources<<{resources}>>{page}>>"]
        * count,
        f"<<{info}>>",
    ]
    body, table = "%PDF-1.7\n", "0000000000 65535 f \n"
    for number, value in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{value}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer<</Size {size}/Root 1 0 R/Info {size - 1} 0 R>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode("latin-1")


def read(body, **options):
    return extract("http://a.test/a.pdf", body, "application/pdf", **options)


def scan(text="", count=1):
    with pypdfium2.PdfDocument(pdf("(Swimming lessons start on Monday) Tj")) as original:
        pixels = original[0].render(3, grayscale=True).to_numpy().tobytes().decode("latin-1")
    image = stream(pixels, "/Subtype/Image/Width 900/Height 600/ColorSpace/DeviceGray/BitsPerComponent 8")
    return pdf(text, extra=[image], drawing="q 300 0 0 200 0 0 cm /I Do Q", count=count)


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["our part-", "time staff"], "our part-time staff\nour parttime staff"),
        (["more infor-", "mation here"], "more information here\nmore infor-mation here"),
        (["our drop-", "off point"], "our dropoff point\nour drop-off point"),
        (["drop-off or drop-", "off"], "drop-off or drop-off"),
        (["information or infor-", "mation"], "information or information"),
        (["disclaimed or DIS-", "CLAIMED"], "disclaimed or DISCLAIMED"),
        (["an e-", "mail to non-", "European pupils"], "an e-mail to non-European pupils"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(lines, text):
    page = read(pdf_with_lines([lines])).page
    assert (page.text, page.boilerplate) == (text, [(1, 2)] * text.count("\n"))


@pytest.mark.parametrize(
    ("operators", "text"),
    [
        (r"[(pr\302) 440 (esident, it\302s na\310) 300 (\365ve)] TJ", "président, it´s naïve"),
        (r"[(garc) 420 (\313) -90 (on)] TJ", "garçon"),
        (r"(o\016ce sta\013) Tj", "office staff"),
        (
            "(a bursary) Tj /F 6 Tf 4 Ts (2) Tj /F 10 Tf 0 Ts (, locker) Tj 4 Ts (a) Tj 0 Ts ( or bus) Tj",
            "a bursary, locker or bus",
        ),
        ("(4) Tj /F 6 Tf 4 Ts (th) Tj /F 10 Tf 0 Ts ( CO) Tj /F 6 Tf -2 Ts (2) Tj", "4th CO2"),
        ("/F 6 Tf 4 Ts (2) Tj /F 10 Tf 0 Ts (Forms) Tj", "2 Forms"),
    ],
)
def test_glyphs_that_are_not_what_their_characters_say(operators, text):
    assert read(pdf(operators)).page.text == text


def test_a_ligature_that_is_mapped_to_nothing():
    table = stream("begincmap 2 beginbfchar <01> <0000> <03> <0000> endbfchar endcmap")
    font = "/Encoding<</Differences[1/ffi 3/f_f_l]>>/ToUnicode 4 0 R"
    assert read(pdf(r"(o\001ce wa\003e) Tj", font=font, extra=[table])).page.text == "office waffle"


def test_filled_fields_and_typed_notes():
    def drawn(text):
        return stream(
            f"BT /F 10 Tf 2 5 Td ({text}) Tj ET",
            f"/Subtype/Form/BBox[0 0 90 20]/Resources<</Font<</F<<{FONT}>>>>>>",
        )

    field = "/Subtype/Widget/FT/Tx/DA(/F 10 Tf)"
    annotations = [
        f"{field}/T(a)/V(Ada)/F 4",
        f"{field}/T(b)/V(secret)/F 2",
        f"{field}/T(c)/V(secret)/F 32",
        f"{field}/T(d)/V(secret)/Ff 8192",
        "/Subtype/FreeText/AP<</N 4 0 R>>",
        "/Subtype/Text/Contents(secret)",
    ]
    objects = [
        f"<</Type/Annot{it}/Rect[20 {120 - 22 * n} 110 {140 - 22 * n}]>>" for n, it in enumerate(annotations)
    ]
    references = [f"{5 + n} 0 R" for n in range(len(objects))]
    form = (
        f"/AcroForm<</Fields[{' '.join(references[:4])}]/NeedAppearances true/DR<</Font<</F<<{FONT}>>>>>>>>"
    )
    body = pdf(
        "(Name) Tj",
        page=f"/Annots[{' '.join(references)}]",
        catalog=form,
        extra=[drawn("Approved"), *objects],
    )
    assert read(body).page.text.replace("*", "").split() == ["Name", "Ada", "Approved"]


def test_titles():
    text = "(Hill School) ' /F 20 Tf 24 TL (Rules for) ' (the bus) ' /F 10 Tf (Sit down.) ' (Be kind.) '"
    assert read(pdf(text, info="/Title(Layout 1)")).page.title == "Rules for the bus"
    assert read(pdf(text, info="/Title<FEFF004200750073D83D>")).page.title == "Bus"
    xmp = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns:dc="http://purl.org/dc/elements/1.1/">
        <rdf:Description rdf:about="">
        <dc:title><rdf:Alt><rdf:li xml:lang="x-default">Travel</rdf:li></rdf:Alt></dc:title>
        </rdf:Description></rdf:RDF>"""
    assert (
        read(pdf(text, catalog="/Metadata 4 0 R", extra=[stream(xmp, "/Type/Metadata")])).page.title
        == "Travel"
    )


def test_the_date_is_that_of_the_last_change():
    assert read(pdf(info="/CreationDate(D:20250101)/ModDate(D:20260309)")).page.date == "2026-03-09"


@needs_tesseract
def test_a_scan_is_read_once_and_only_while_its_file_is_unchanged(tmp_path, monkeypatch):
    body = scan("0 -140 Td (Scanned by a phone) Tj")
    first = read(body, cache=tmp_path).page
    assert first.title == "Swimming lessons start on Monday"
    monkeypatch.setenv("PATH", "")
    assert read(body, cache=tmp_path).page == first
    assert read(scan(), cache=tmp_path).unread_scans == 1


def test_without_tesseract_scans_are_counted_but_blank_pages_are_not(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert [read(body).unread_scans for body in (scan(count=2), pdf())] == [2, 0]


def test_a_scan_stops_in_time_and_goes_on_at_the_next_reading(tmp_path, monkeypatch):
    """The stand-in for Tesseract reads one page, and hangs on the next."""
    program = tmp_path / "tesseract"
    program.write_text(
        f'#!/bin/sh\ncd {tmp_path}\n[ "$1" = --list-langs ] && exec printf "List\\neng\\n"\n'
        "[ -e read ] && echo $$ > pid && exec sleep 60\ntouch read\necho Swimming\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    body, cache = scan(count=2), tmp_path / "cache"
    start = time.monotonic()
    first = read(body, seconds=2, cache=cache)
    assert time.monotonic() - start < 30
    assert (first.page.text, first.unread_scans) == ("Swimming", 1)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)
    (tmp_path / "read").unlink()
    second = read(body, seconds=20, cache=cache)
    assert (second.page.text, second.unread_scans) == ("Swimming\nSwimming", 0)
