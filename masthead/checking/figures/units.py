"""The scales, currencies and units that a figure may carry."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from masthead.numbers import SCALE_POWERS


class Unit(NamedTuple):
    dimension: str = ""
    factor: float = 1.0  # To the dimension's base unit, after adding `offset`.
    offset: float = 0.0

    def convert(self, value: float, to: "Unit") -> float:
        return (value + self.offset) * self.factor / to.factor - to.offset


BARE = Unit()
PERCENT = Unit("percent")
RATES = ("percent", "points")

_DOLLARS = "$,dollar,dollars"
# A name on several lines is ambiguous, and is read each way. Names are in lower case.
_CURRENCIES = {
    "USD": f"{_DOLLARS},us$,us $,usd,us dollar,us dollars,u.s. dollars,美元,美金",
    "CAD": f"{_DOLLARS},c$,ca$,cad,canadian dollars,加元",
    "AUD": f"{_DOLLARS},a$,au$,aud,australian dollars,澳元",
    "HKD": f"{_DOLLARS},hk$,hkd,hong kong dollars,港元,港币",
    "SGD": f"{_DOLLARS},s$,sgd,singapore dollars,新加坡元",
    "TWD": "nt$,twd,new taiwan dollars,新台币,台币,元新台币,元",
    "EUR": "€,eur,euro,euros,欧元",
    "GBP": "£,gbp,pound,pounds,pounds sterling,英镑",
    "CNY": "¥,cny,rmb,yuan,renminbi,人民币,元人民币,元",
    "JPY": "¥,jpy,yen,日元,日圆",
    "INR": "₹,inr,rs,rs.,rupees,卢比",
    "KRW": "₩,krw,韩元",
    "CHF": "chf,swiss francs,瑞士法郎",
}
_MEASURES: dict[str, dict[str, float]] = {
    "percent": {"%,percent,per cent,pct,prozent": 1, "‰,per mille": 0.1},
    "points": {
        "percentage point,percentage points,percentage-point,percent points,% points,pp,ppt,ppts"
        ",个百分点,百分点": 1,
        "basis point,basis points,bp,bps,个基点,基点": 0.01,
    },
    "length": {
        "nm,nanometre+,nanometer+,纳米,奈米": 1e-9,
        "µm,μm,micron+,micrometre+,micrometer+,微米": 1e-6,
        "mm,millimetre+,millimeter+,毫米,公厘": 1e-3,
        "cm,centimetre+,centimeter+,厘米,公分": 0.01,
        "m,metre+,meter+,米,公尺": 1,
        "km,kilometre+,kilometer+,公里,千米": 1e3,
        "inch,inches,英寸,英吋": 0.0254,
        "ft,foot,feet,英尺,英呎": 0.3048,
        "yd,yard+": 0.9144,
        "mi,mile+,英里": 1609.344,
        "nautical mile+,海里": 1852,
    },
    "area": {
        "m2,m²,sq m,square metre+,square meter+,平方米,平方公尺": 1,
        "km2,km²,sq km,square km,square kilometre+,square kilometer+,平方公里,平方千米": 1e6,
        "ha,hectare+,公顷": 1e4,
        "acre+,英亩": 4046.856,
        "亩": 666.667,
        "sq ft,square feet,square foot,平方英尺": 0.092903,
        "mi²,sq mi,square mile+,平方英里": 2_589_988,
    },
    "volume": {
        "ml,millilitre+,milliliter+,毫升": 1e-3,
        "l,litre+,liter+,公升,升": 1,
        "m3,m³,cubic metre+,cubic meter+,立方米,立方公尺": 1e3,
        "gallon+,加仑": 3.78541,
    },
    "mass": {
        "µg,μg,mcg,microgram+,微克": 1e-6,
        "mg,milligram+,毫克": 1e-3,
        "g,gram+,克,公克": 1,
        "kg,kilo+,kilogram+,公斤,千克": 1e3,
        "t,ton+,tonne+,metric ton+,吨,公吨": 1e6,
        "kt,kilotonne+": 1e9,
        "mt,megatonne+": 1e12,
        "gt,gigatonne+,gigaton+": 1e15,
        "oz,ounce+,盎司": 28.3495,
        "lb+,pound+,磅": 453.592,
    },
    "speed": {
        "km/h,kph,kilometres per hour,kilometers per hour,公里/小时,公里每小时": 1,
        "mph,miles per hour,miles an hour,英里/小时": 1.609344,
        "m/s,metres per second,meters per second,米/秒": 3.6,
        "km/s,kilometres per second,kilometers per second,公里/秒": 3600,
    },
    "time": {
        "ms,millisecond+,毫秒": 1e-3,
        "sec,second+,秒": 1,
        "min,minute+,分钟": 60,
        "h,hr+,hour+,小时,个小时": 3600,
        "day+,天": 86_400,
        "week+,周,星期,个星期": 604_800,
        "month+,个月": 2_629_800,
        "yr+,year+,年": 31_557_600,
        "decade+": 315_576_000,
        "centuries,个世纪": 3_155_760_000,
    },
    "power": {
        "milliwatt+,毫瓦": 1e-3,
        "w,watt+,瓦": 1,
        "kw,kilowatt+,千瓦": 1e3,
        "mw,megawatt+,兆瓦": 1e6,
        "gw,gigawatt+,吉瓦": 1e9,
        "tw,terawatt+,太瓦": 1e12,
    },
    "energy": {
        "wh,watt-hour+,瓦时": 1,
        "kwh,kilowatt-hour+,kilowatt hour+,千瓦时": 1e3,
        "mwh,megawatt-hour+,megawatt hour+,兆瓦时": 1e6,
        "gwh,gigawatt-hour+,gigawatt hour+,吉瓦时": 1e9,
        "twh,terawatt-hour+,terawatt hour+,太瓦时": 1e12,
        "mj,megajoule+": 1e6 / 3600,
    },
    "data": {
        "kb,kilobyte+": 1e3,
        "mb,megabyte+": 1e6,
        "gb,gigabyte+": 1e9,
        "tb,terabyte+": 1e12,
        "mbit+,megabit+,mbps": 1e6 / 8,
        "gbit+,gigabit+,gbps": 1e9 / 8,
    },
    "voltage": {"mv,millivolt+": 1e-3, "volt+": 1, "kv,kilovolt+": 1e3},
    "pressure": {"kpa": 1e3, "mpa": 1e6},
    "multiple": {"times,fold,倍": 1},
    "frequency": {"hz,hertz,赫兹": 1, "khz": 1e3, "mhz,兆赫": 1e6, "ghz": 1e9},
}
# Symbols that mean something else than their lower-case entry, and how many times as much.
_BY_CASE = {
    **dict.fromkeys(("mW", "mWh", "mHz", "mJ", "mPa"), 1e-9),
    **dict.fromkeys(("MV", "Mg"), 1e9),
    **dict.fromkeys(("Kb", "Mb", "Gb", "Tb"), 1 / 8),
    **dict.fromkeys(("MBps", "GBps"), 8),
}
_TEMPERATURES = {
    "°c,° c,℃,degrees celsius,degrees c,摄氏度": Unit("temperature"),
    "°f,° f,℉,degrees fahrenheit,degrees f,华氏度": Unit("temperature", 5 / 9, -32),
}
SCALES = {"hundred": 100.0} | {
    word: 10.0**power for word, power in SCALE_POWERS.items() if word.isascii() and len(word) > 1
}
# These may as well be a unit or part of a name, except after a currency sign.
SCALE_LETTERS = {"k": 1e3, "m": 1e6, "mm": 1e6, "b": 1e9, "t": 1e12}


def _table() -> dict[str, tuple[Unit, ...]]:
    spelled = [(names, Unit(code)) for code, names in _CURRENCIES.items()]
    spelled += _TEMPERATURES.items()
    for dimension, factors in _MEASURES.items():
        spelled += [(names, Unit(dimension, factor)) for names, factor in factors.items()]
    table: dict[str, tuple[Unit, ...]] = {}
    for names, unit in spelled:
        for name in names.split(","):
            for form in {name.rstrip("+"), name.replace("+", "s")}:
                table[form] = (*table.get(form, ()), unit)
    return table


def units_named(name: str) -> tuple[Unit, ...]:
    """Each unit that a name may mean. Case counts only where it changes the unit: mW, MW."""
    times = _BY_CASE.get(name, 1)
    return tuple(unit._replace(factor=unit.factor * times) for unit in UNITS.get(name.lower(), ()))


def any_of(names: Iterable[str]) -> str:
    """A pattern for the longest of some names."""
    return "|".join(map(re.escape, sorted(names, key=lambda name: (-len(name), name))))


UNITS = _table()
CURRENCIES = frozenset(_CURRENCIES)
CURRENCY_SIGNS = [
    name
    for name, units in UNITS.items()
    if units[0].dimension in _CURRENCIES
    and (len(name) <= 4 if name.isascii() else not name.endswith(("元", "圆", "镑", "郎", "比")))
    and name not in ("euro", "yuan", "yen")
]
