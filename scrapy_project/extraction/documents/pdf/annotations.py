"""What a viewer draws over a page: filled form fields, typed notes, stamps and signatures."""

import pypdfium2
from pypdfium2 import raw

_WITH_TEXT = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WATERMARK)
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_INVISIBLE | raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def draw_annotations(pdf: pypdfium2.PdfDocument, index: int) -> pypdfium2.PdfPage:
    """The page, with those annotations made part of its content. Comments that open on a click are left out."""
    page, has_text = pdf[index], False
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        if (
            raw.FPDFAnnot_GetSubtype(annotation) in _WITH_TEXT
            and not raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN
        ):
            has_text = True
        else:
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
        raw.FPDFPage_CloseAnnot(annotation)
    if not has_text:
        return page
    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    page.close()
    return pdf[index]
