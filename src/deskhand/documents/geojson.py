"""Whether the places in a GeoJSON file are on Earth."""

from collections.abc import Iterator

from deskhand.core.wording import counted, listed
from deskhand.documents.findings import Flaw, Inspection, unopened

_GEOMETRIES = ("Point", "MultiPoint", "LineString", "MultiLineString", "Polygon", "MultiPolygon")
_ROUNDING = 1e-6
_SWAPPED = "latitude and longitude are the wrong way round. GeoJSON has [longitude, latitude]."
_OUTSIDE = "coordinates beyond ±180 and ±90. Convert them to degrees of WGS 84 (EPSG:4326)."
_MALFORMED = "coordinates that are not pairs of numbers. Correct them, or make the geometry null."


def is_features(value: object) -> bool:
    return isinstance(value, dict) and value.get("type") == "FeatureCollection"


def inspect(value: object) -> Inspection:
    kinds = ("FeatureCollection", "Feature", "GeometryCollection", *_GEOMETRIES)
    features = value.get("features") if isinstance(value, dict) and is_features(value) else [value]
    if not isinstance(value, dict) or value.get("type") not in kinds or not isinstance(features, list):
        return unopened("not GeoJSON, which is a geometry, a Feature, or a FeatureCollection with `features`")
    faults: dict[str, list[int]] = {}
    for number, feature in enumerate(features, 1):
        if fault := next(filter(None, map(_fault, _positions(feature))), None):
            faults.setdefault(fault, []).append(number)
    flaws = [
        # A file that names another system of coordinates follows the older standard, which GIS programs read.
        Flaw(f"feature {listed(numbers, 5)}", fault, fault == _OUTSIDE and "crs" in value, count=len(numbers))
        for fault, numbers in faults.items()
    ]
    if not features:
        flaws.append(Flaw("", "It has no features.", excusable=True))
    return Inspection(
        f"GeoJSON, {counted(len(features), 'feature')}", ("syntax", "coordinates"), tuple(flaws)
    )


def _positions(feature: object) -> Iterator[list[object]]:
    waiting = [feature]
    while waiting:
        match waiting.pop():
            case dict() as owner:
                waiting += [owner.get(key) for key in ("geometry", "geometries", "coordinates")]
            case [list() | dict(), *_] as nested:
                waiting += nested
            case [_, *_] as position:
                yield list(position)


def _fault(position: list[object]) -> str | None:
    match position:
        case [int(x) | float(x), int(y) | float(y), *_]:
            if abs(x) <= 180 + _ROUNDING and abs(y) <= 90 + _ROUNDING:
                return None
            return _SWAPPED if abs(x) <= 90 and abs(y) <= 180 else _OUTSIDE
    return _MALFORMED
