"""Values of every type that hfmt knows, for Python 2.7 and 3. Fixtures and the compatibility suite share them."""
import array
import collections
import datetime as dt
import decimal
import fractions
import sys
import uuid

import numpy as np

PY3 = sys.version_info[0] >= 3


class Order(object):
    def __init__(self, number):
        self.number = number


class Slotted(object):
    __slots__ = ("x",)

    def __init__(self, x):
        self.x = x


class Tagged(list):
    pass


class Lookup(dict):
    pass


class Sized(object):
    def __new__(cls, size=0, unit=None):
        return object.__new__(cls)

    def __getnewargs_ex__(self):
        return (3,), {"unit": "m"}


class OldStyle:
    pass


Point = collections.namedtuple("Point", "x y")


def with_attribute(value):
    value.note = "n"
    return value


def plain():
    """Values whose repr hfmt gives exactly, and reads back."""
    shared = [1, {u"k": u"v"}]
    return [
        None, True, False, 0, 255, 256, -1, 65535, 65536, 2**31 - 1, 2**31, -2**31 - 1, 2**63 - 1, -2**63, 2**63, -2**63 - 1, -3**1400,
        0.0, -0.0, 0.1, 1e-4, 1e-5, 1e15, 1e16, 5e-324, 1.7976931348623157e308, float("inf"), float("-inf"), float("nan"),
        u"", u"it's", u"'\"", u"\\u0041 \\ \n\r\t\0\x1a\x7f", u"caf\xe9 \x80\xa0\xad \u4e2d \u200b \U0001f600 \U000e0001", u"\udc80", u"x" * 300,
        bytearray(), bytearray(b"it's \xff"), (), (1,), (1, 2), (1, 2, 3), (1, 2, 3, 4), [], [[]], list(range(1100)), [shared, shared],
        {}, {(1, u"a"): {None: [2.5]}}, set(), {1}, frozenset(), {frozenset([(1, 2)])},
        decimal.Decimal("1.50"), decimal.Decimal("-1E+3"), decimal.Decimal("0E-8"), decimal.Decimal("NaN"), decimal.Decimal("-Infinity"),
        dt.date(1, 1, 1), dt.date(1969, 12, 31), dt.time(), dt.time(23, 59, 59, 999999), dt.datetime(9999, 12, 31, 1, 2, 3), dt.datetime(1900, 2, 28, 0, 0, 0, 1),
        dt.timedelta(), dt.timedelta(-1, 2, 3), dt.timedelta(2, 0, 7), 2j, -1.5 - 1e20j,
        collections.OrderedDict(), collections.OrderedDict([(u"b", 1), (u"a", 2)]), collections.Counter(), collections.Counter(u"abb"),
        collections.defaultdict(), collections.defaultdict(list, {1: [2]}), collections.deque(), collections.deque([1, 2], 5),
    ]


def plain3():
    from pyspark import Row
    from pyspark.ml.linalg import DenseVector, SparseVector
    from pyspark.mllib import linalg, regression
    east = dt.timezone(dt.timedelta(hours=5, minutes=30))
    return [
        b"", b"it's \"\\\0\xff", b"y" * 300,
        dt.datetime(2020, 1, 2, tzinfo=dt.timezone.utc), dt.datetime(1, 1, 1, tzinfo=east), dt.time(1, tzinfo=dt.timezone(-dt.timedelta(seconds=61))),
        Row(b=1, a=Row(c=[2])), Row(**{"count(1)": 2}), Row(1, 2), Row("x", "y")(1, 2),
        DenseVector([1, -2.5]), SparseVector(3, [0, 2], [1.5, 2]), regression.LabeledPoint(1, [2, 1e20]), regression.LabeledPoint(0, linalg.SparseVector(2, [1], [3])),
        np.float64(0.1), np.int64(-5), np.bool_(True),
    ]


def typed():
    """Values whose repr hfmt gives exactly, though text does not bring their type back."""
    return [
        np.float32(0.1), np.float16(1.5), np.int8(-3), np.uint16(65535), np.uint64(2**64 - 1), np.array([1, 2]), np.array([3], "int16"),
        array.array("i", [1, -2]), array.array("d"), array.array("f", [0.1]), array.array("B", [255]), fractions.Fraction(1, 3), uuid.UUID(int=2**127 + 5), int,
    ]


def typed3():
    import zoneinfo
    import dateutil.tz
    paris = zoneinfo.ZoneInfo("Europe/Paris")
    return [
        range(3), np.str_("\u4e2d"), np.bytes_(b"a"), np.datetime64("2020-01-02"),
        dt.datetime(2020, 1, 2, tzinfo=dt.timezone(dt.timedelta(hours=1), "CET")), dt.datetime(2020, 1, 2, tzinfo=dateutil.tz.tzutc()),
        dt.datetime(2020, 7, 1, tzinfo=paris), dt.datetime(2300, 7, 1, tzinfo=paris), dt.datetime(1800, 7, 1, tzinfo=paris), dt.time(1, tzinfo=paris),
    ]


def folded():
    """Protocols before 4 drop fold."""
    import zoneinfo
    paris = zoneinfo.ZoneInfo("Europe/Paris")
    days = [(3, 29), (10, 25)]
    return [dt.datetime(2020, month, day, hour, 30, fold=fold, tzinfo=paris) for month, day in days for hour in (1, 2, 3) for fold in (0, 1)] + [
        dt.time(1, fold=1, tzinfo=dt.timezone.utc)]


def unprintable():
    """Values that Python prints with its own code, or rounded."""
    cube = np.arange(12).reshape(2, 3, 2)
    return [
        cube, cube.T, cube.transpose(1, 0, 2), cube[:, ::2], np.array(3), np.zeros((2, 0)), np.array([1 / 3.0, np.nan], ">f8"), np.array([True, False]),
        np.array([6e-8, 6.104e-5, -65504, np.inf, 0], "float16"), np.array([u"a", u"\U0001f600b"]), np.array([b"a", b"bc"]), np.array([1 + 2j], "complex64"),
        np.array([[1, u"a"], [None, (2,)]], object).T, np.array(["1969-12-31T23:59:59.5", "NaT"], "M8[ms]"), np.array(["2020-01-02T03"], "M8[h]"),
        Order(1), Tagged([1, 2]), with_attribute(Lookup(a=1)), OldStyle(), Point(1, 2),
    ]


def unprintable3():
    import dateutil.tz
    from pyspark.resultiterable import ResultIterable
    return [ResultIterable([1, 2]), dt.datetime(2020, 1, 2, tzinfo=dateutil.tz.tzoffset("a", -90))]


def inert():
    """Values that hfmt keeps as their pickles spell them."""
    import functools
    return [
        Slotted(1), Sized(), np.array([(1, 2.5)], [("a", "i4"), ("b", "f8")]), np.timedelta64(1, "s"), np.complex64(1j), np.zeros((1000, 0)),
        np.array(["20000-01-01"], "M8[D]"), decimal.Decimal("-sNaN1"), with_attribute(collections.OrderedDict(a=1)), array.array("u", "ab"),
        collections.ChainMap({1: 2}), ValueError("x"), functools.partial(max, 1), dt.datetime(2020, 1, 1, tzinfo=dt.timezone(dt.timedelta(microseconds=1))),
    ]


def everything():
    return plain() + plain3() + typed() + typed3() + folded() + unprintable() + unprintable3() + inert()
