"""The rules of a table in a scan."""

import math
from typing import Any

from deskhand.documents.printed.pieces import Rule, Rules

_MOST = 500


def rules_in(pixels: Any, slope: float, text_height: float) -> Rules:
    """Where they would be had the sheet, a NumPy image, lain straight. OpenCV comes with rapidocr."""
    import cv2
    import numpy

    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    ink = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 15, 20)
    cos, sin = math.cos(slope), math.sin(slope)
    margin = round(max(ink.shape) * abs(sin))
    turn = numpy.array([[cos, sin, margin], [-sin, cos, margin]])
    ink = cv2.warpAffine(ink, turn, (ink.shape[1] + 2 * margin, ink.shape[0] + 2 * margin))
    ink = cv2.dilate(cv2.compare(ink, numpy.full_like(ink, 60), cv2.CMP_GT), numpy.ones((2, 2), "uint8"))

    def upright(image: Any, shortest: float) -> list[Rule]:
        strokes = cv2.morphologyEx(image, cv2.MORPH_OPEN, numpy.ones((round(shortest), 1), "uint8"))
        found = cv2.connectedComponentsWithStats(strokes)[2][1 : _MOST + 1].tolist()
        thin = (each for each in found if each[2] < text_height / 2)
        return sorted(Rule(x + w / 2 - margin, y - margin, y + h - margin) for x, y, w, h, _ in thin)

    # Longer than any stroke of a character, or than the strokes of a line of them that run together.
    return Rules(upright(ink, text_height * 2.5), upright(ink.T.copy(), text_height * 6))
