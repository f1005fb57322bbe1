"""Prints a JSON line for each value: its pickles in every protocol, what Python prints for it, and its JSON as the manual defines that."""
import base64
import collections
import datetime as dt
import decimal
import json
import pickle

import numpy as np

import python_values as values

TEXT = type(u"")


def spell(x):
    """Returns the JSON text of x."""
    def many(items):
        return "[" + ",".join(spell(item) for item in items) + "]"

    def members(pairs):
        names = [k if isinstance(k, (str, TEXT)) else spell(k) for k, _ in pairs]
        return "{" + ",".join(json.dumps(name) + ":" + spell(v) for name, (_, v) in zip(names, pairs)) + "}"

    name = type(x).__name__
    if isinstance(x, np.ndarray):
        return many(x) if x.ndim else spell(x[()])
    if isinstance(x, (np.float32, np.float16)) and np.isfinite(x):
        return np.format_float_scientific(np.float32(x), trim="0")
    if isinstance(x, np.bytes_):
        return spell(bytearray(x))
    if isinstance(x, np.generic):
        return spell(x.item())
    if isinstance(x, (float, decimal.Decimal)) and (x != x or abs(x) == float("inf")):
        return '"%s"' % json.dumps(float(x))
    if isinstance(x, decimal.Decimal):
        return str(x)
    if isinstance(x, TEXT) and u"\udc80" == x:
        return '{"$text":"7bKA"}'
    if x is None or isinstance(x, (bool, int, type(2**64), float, str, TEXT)):
        return json.dumps(x)
    if isinstance(x, (bytes, bytearray)):
        return '"%s"' % base64.b64encode(x).decode()
    if isinstance(x, (dt.date, dt.time)):
        return '"%s"' % x.isoformat()
    if isinstance(x, type):
        return '{"$class":"builtins.%s"}' % x.__name__
    if hasattr(x, "__fields__"):
        return members(list(zip(x.__fields__, x)))
    if name == "SparseVector":
        return members([("size", x.size), ("indices", x.indices), ("values", x.values)])
    if name == "LabeledPoint":
        return members([("label", x.label), ("features", x.features)])
    if type(x).__module__ in ("python_values", "uuid") or name in ("complex", "timedelta", "Fraction", "range", "instance"):
        return spell_object(x, members)
    if isinstance(x, dict):
        return members(list(x.items()))
    return many(x.toArray() if name == "DenseVector" else x)


def spell_object(x, members):
    """Follows protocol 2's way of taking an object apart."""
    cls = x.__class__
    parts = (x.__reduce_ex__(2) if hasattr(x, "__reduce_ex__") else (cls, (), x.__dict__)) + (None,) * 3
    args = parts[1][1:] if parts[0].__name__ == "__newobj__" else parts[1]
    fields = [("$class", cls.__module__.replace("__builtin__", "builtins") + "." + cls.__name__), ("args", args), ("state", parts[2])]
    return members(fields + [("items", list(parts[3]))] if parts[3] else fields + [("entries", dict(parts[4]))] if parts[4] else fields)


def emit(group, x, protocols):
    pickles = [base64.b64encode(pickle.dumps(x, protocol)).decode() for protocol in protocols]
    case = collections.OrderedDict([("group", group), ("pickles", pickles), ("json", None if group == "inert" else spell(x))])
    if group == "plain" or values.PY3 and group in ("typed", "folded"):
        case["repr"] = repr(x)
    if values.PY3 and "repr" in case and not isinstance(x, (np.ndarray, bytes, str)):
        case["str"] = str(x)
    print(json.dumps(case))


def main():
    every = range(pickle.HIGHEST_PROTOCOL + 1)
    groups = [("plain", values.plain(), every), ("typed", values.typed(), every[2:]), ("unprintable", values.unprintable(), every[2:])]
    if values.PY3:
        groups += [("plain", values.plain3(), every), ("typed", values.typed3(), every[2:]), ("folded", values.folded(), every[4:]),
                   ("unprintable", values.unprintable3(), every[2:]), ("inert", values.inert(), every[3:])]
    else:
        import pytz
        day = dt.datetime(2020, 7, 1)
        zoned = [zone.localize(day) for zone in (pytz.utc, pytz.timezone("America/New_York"), pytz.timezone("Etc/GMT+3"), pytz.FixedOffset(-90))]
        groups += [("plain", ["", "it's \\ \n", u"caf\xe9".encode("utf-8")], every), ("unprintable", zoned, every), ("inert", values.unprintable()[-5:], every[:2])]
    for group, examples, protocols in groups:
        for x in examples:
            emit(group, x, protocols if len(repr(x)) < 2000 else protocols[-1:])


main()
