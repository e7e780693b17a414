"""Between WGS 84 and the shifted coordinates of Chinese map services. Longitude comes first.

Each function takes numbers or arrays, so `shapely.transform(geometry, function, interleaved=False)` works.
The shift is the published approximation of GCJ-02, good to a few metres.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Degrees = Any
Point = tuple[Degrees, Degrees]

# The Krasovsky ellipsoid of 1940.
_RADIUS, _ECCENTRICITY_SQUARED = 6378245.0, 0.006693421622965943
_BAIDU = np.pi * 3000 / 180


def wgs84_to_gcj02(lon: Degrees, lat: Degrees) -> Point:
    """Shifts all within a box round China. Leave out points abroad, and those in Taiwan, yourself."""
    lon, lat = _checked(lon, lat)
    x, y = lon - 105, lat - 35
    ripple = _waves(x, (20, 1 / 6), (20, 1 / 2))
    east = 300 + x + 2 * y + 0.1 * (x * x + x * y + np.sqrt(abs(x))) + ripple
    east += _waves(x, (20, 1), (40, 3), (150, 12), (300, 30))
    north = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.1 * x * y + 0.2 * np.sqrt(abs(x)) + ripple
    north += _waves(y, (20, 1), (40, 3), (160, 12), (320, 30))
    bulge = 1 - _ECCENTRICITY_SQUARED * np.sin(np.radians(lat)) ** 2
    parallel = _RADIUS / np.sqrt(bulge) * np.cos(np.radians(lat))
    meridian = _RADIUS * (1 - _ECCENTRICITY_SQUARED) / bulge**1.5
    inside = (lon > 72.004) & (lon < 137.8347) & (lat > 0.8293) & (lat < 55.8271)
    return lon + inside * np.degrees(east / parallel), lat + inside * np.degrees(north / meridian)


def gcj02_to_bd09(lon: Degrees, lat: Degrees) -> Point:
    lon, lat = _checked(lon, lat)
    length = np.hypot(lon, lat) + 0.00002 * np.sin(lat * _BAIDU)
    angle = np.arctan2(lat, lon) + 0.000003 * np.cos(lon * _BAIDU)
    return length * np.cos(angle) + 0.0065, length * np.sin(angle) + 0.006


def gcj02_to_wgs84(lon: Degrees, lat: Degrees) -> Point:
    return _inverse(wgs84_to_gcj02, lon, lat)


def bd09_to_wgs84(lon: Degrees, lat: Degrees) -> Point:
    return gcj02_to_wgs84(*_inverse(gcj02_to_bd09, lon, lat))


def _inverse(shift: Callable[[Degrees, Degrees], Point], lon: Degrees, lat: Degrees) -> Point:
    """The shift changes slowly from place to place, so each round gains about two digits."""
    x, y = lon, lat = _checked(lon, lat)
    for _ in range(5):
        reached = shift(x, y)
        x, y = x + lon - reached[0], y + lat - reached[1]
    return x, y


def _waves(degrees: Degrees, *waves: tuple[float, float]) -> Degrees:
    return sum(metres * np.sin(np.pi * degrees / half_period) for metres, half_period in waves) * 2 / 3


def _checked(lon: Degrees, lat: Degrees) -> Point:
    lon, lat = np.asarray(lon, float), np.asarray(lat, float)
    if np.any(abs(lat) > 90):
        raise ValueError("A latitude is beyond 90. Longitude comes first, and both are in degrees.")
    return lon, lat
