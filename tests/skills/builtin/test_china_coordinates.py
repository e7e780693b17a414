import geopandas as gpd
import numpy as np
import pytest
import shapely
from china_coordinates import bd09_to_wgs84, gcj02_to_bd09, gcj02_to_wgs84, wgs84_to_gcj02


def test_a_point_in_beijing_shifts_as_other_implementations_have_it():
    assert wgs84_to_gcj02(116.404, 39.915) == pytest.approx((116.41024450, 39.91640428), abs=1e-7)
    assert gcj02_to_bd09(116.404, 39.915) == pytest.approx((116.41036949, 39.92133699), abs=1e-7)


def test_there_and_back_is_within_a_centimetre():
    random = np.random.default_rng(1)
    places = np.array([random.uniform(75, 135, 1000), random.uniform(18, 53, 1000)])

    assert abs(gcj02_to_wgs84(*wgs84_to_gcj02(*places)) - places).max() < 1e-7
    assert abs(bd09_to_wgs84(*gcj02_to_bd09(*wgs84_to_gcj02(*places))) - places).max() < 1e-7


def test_shapes_convert_and_those_abroad_stay():
    shapes = gpd.GeoSeries.from_xy([116.4102445, 2.35], [39.91640428, 48.85])

    converted = shapely.transform(shapes, gcj02_to_wgs84, interleaved=False)

    assert [point.x for point in converted] == pytest.approx([116.404, 2.35], abs=1e-7)


def test_swapped_coordinates_are_refused():
    with pytest.raises(ValueError, match="Longitude comes first"):
        wgs84_to_gcj02(39.9, 116.4)
