"""What a page has besides text: pictures, and the straight lines that tables are ruled with."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from deskhand.documents.pdf.glyphs import Box

_MOST_OBJECTS = 50_000
_MOST_SEGMENTS = 50_000
_DEEPEST = 8
_THIN = 3.0

Point = tuple[float, float]


@dataclass
class Drawing:
    pictures: list[Box] = field(default_factory=list)
    lines: list[Box] = field(default_factory=list)
    curves: int = 0
    """How many segments are not straight. Text that was turned into outlines has thousands."""

    def share_in_pictures(self, page: Box) -> float:
        covered = sum(_area(picture, page) for picture in self.pictures)
        return covered / max(_area(page, page), 1)


def drawing_of(page: pdfium.PdfPage) -> Drawing:
    drawing, segments = Drawing(), 0
    top = (raw.FPDFPage_GetObject(page, n) for n in range(raw.FPDFPage_CountObjects(page)))
    for handle, kind, matrix in islice(_shapes(top, pdfium.PdfMatrix(), _DEEPEST), _MOST_OBJECTS):
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            drawing.pictures.append(matrix.on_rect(0, 0, 1, 1))
        elif kind == raw.FPDF_PAGEOBJ_PATH and segments < _MOST_SEGMENTS:
            segments += raw.FPDFPath_CountSegments(handle)
            _trace(handle, matrix, drawing)
    return drawing


def _shapes(handles: Iterator[Any], outer: Any, depth: int) -> Iterator[tuple[Any, int, Any]]:
    own = raw.FS_MATRIX()
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_TEXT or not raw.FPDFPageObj_GetMatrix(handle, own):
            continue
        matrix = pdfium.PdfMatrix.from_raw(own).multiply(outer)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth:
            inner = (
                raw.FPDFFormObj_GetObject(handle, n) for n in range(raw.FPDFFormObj_CountObjects(handle))
            )
            yield from _shapes(inner, matrix, depth - 1)
        else:
            yield handle, kind, matrix


def _trace(path: Any, matrix: Any, drawing: Drawing) -> None:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    x, y = ctypes.c_float(), ctypes.c_float()
    figures: list[list[Point]] = [[]]
    for number in range(min(raw.FPDFPath_CountSegments(path), _MOST_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, number)
        kind = raw.FPDFPathSegment_GetType(segment)
        drawing.curves += kind == raw.FPDF_SEGMENT_BEZIERTO
        if kind != raw.FPDF_SEGMENT_LINETO:
            figures.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        figures[-1].append(matrix.on_point(x.value, y.value))
    for figure in figures:
        if len(figure) > 1:
            # Word draws its rules as thin filled rectangles.
            boxes = map(_bounds, pairwise(figure)) if stroke.value else [_bounds(tuple(figure))]
            drawing.lines += filter(_is_line, boxes)


def _bounds(points: tuple[Point, ...]) -> Box:
    across, up = zip(*points, strict=True)
    return min(across), min(up), max(across), max(up)


def _is_line(box: Box) -> bool:
    thickness, length = sorted((box[2] - box[0], box[3] - box[1]))
    return thickness < _THIN and length > 2 * _THIN


def _area(box: Box, page: Box) -> float:
    width = min(box[2], page[2]) - max(box[0], page[0])
    return max(width, 0) * max(min(box[3], page[3]) - max(box[1], page[1]), 0)
