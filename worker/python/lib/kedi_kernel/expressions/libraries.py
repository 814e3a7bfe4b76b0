"""The rules for the standard library's values and pure functions, apart from `re`."""

from __future__ import annotations

from ..wire import FIXED_TYPES
from .budget import spend, spend_bits
from .calls import callee, on_data, rule
from .checks import ANY, NUMBER, require, require_all
from .classes import known_name
from .formatting import as_json_data, pay_for_strftime
from .iteration import all_of
from .refusals import name_of, would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Function = Callable[..., Any]

_PATHS = "Path PosixPath WindowsPath PurePath PurePosixPath PureWindowsPath"

rule("class", f"date time datetime timedelta timezone Decimal {_PATHS}")(on_data)
rule(
    "date time datetime timedelta timezone ZoneInfo",
    """astimezone combine ctime date dst fromisocalendar fromisoformat fromordinal fromtimestamp isocalendar isoformat
    isoweekday now replace strptime time timestamp timetz today toordinal total_seconds tzname utcoffset weekday""",
)(on_data)

rule(
    "Decimal",
    """adjusted as_integer_ratio as_tuple compare copy_abs copy_negate copy_sign exp is_finite is_infinite is_nan
    is_signed is_zero ln log10 max min normalize quantize scaleb sqrt to_eng_string to_integral to_integral_value""",
)(on_data)
rule(
    "pathlib",
    """as_posix exists is_absolute is_dir is_file is_relative_to joinpath relative_to with_name with_stem
    with_suffix""",
)(on_data)


@rule("date time datetime", "strftime")
def _strftime(method: Function, moment: Any, /, format: Any) -> Any:
    if isinstance(require(format, ANY), str):
        pay_for_strftime(format)
    return on_data(method, moment, format)


@rule(
    "math",
    """acos asin atan atan2 cbrt ceil copysign cos degrees exp fabs floor fmod gcd hypot isclose isfinite isinf isnan
    isqrt log log10 log1p log2 modf pow radians sin sqrt tan tanh trunc""",
)
def _of_numbers(function: Function, /, *positional: Any, **named: Any) -> Any:
    require_all((*positional, *named.values()), ("__floor__", "__ceil__", *NUMBER))
    return function(*positional, **named)


@rule("math", "factorial comb perm")
def _counting(function: Function, size: Any, /, *rest: Any) -> Any:
    require_all((size, *rest), ANY)
    if isinstance(size, int):
        factors = min(size, rest[0]) if rest and isinstance(rest[0], int) else size
        spend_bits(factors * size.bit_length())
    return function(size, *rest)


def _exact_scalars(values: list[Any]) -> list[Any]:
    """For Python code that calls whatever methods an argument has, or its constructor."""
    for value in values:
        if id(type(value)) not in FIXED_TYPES and known_name(type(value)) != "Decimal":
            raise would(f"let a library use this {name_of(value)}, which may run its code")
    require_all(values, ANY)
    return values


@rule("class", "UUID")
def _uuid(kind: type, /, *positional: Any, **named: Any) -> Any:
    _exact_scalars([*positional, *named.values()])
    return kind(*positional, **named)


rule("math", "fsum")(lambda function, values, /: function(require(all_of(values), NUMBER)))


@rule("statistics", "mean fmean median stdev pstdev variance pvariance")
def _of_sample(function: Function, values: Any, /) -> Any:
    sample = _exact_scalars(all_of(values))
    spend(4 * len(sample))
    return function(sample)


@rule("json", "loads")
def _loads(function: Function, text: Any, /) -> Any:
    spend(len(text) if isinstance(require(text, ANY), (str, bytes, bytearray)) else 0)
    return function(text)


@rule("json", "dumps")
def _dumps(function: Function, /, obj: Any, *, default: Any = None, cls: Any = None, **options: Any) -> Any:
    if cls is not None:
        raise would("run the encoder that is given as cls")
    require_all(list(options.values()), ANY)
    indent = options.get("indent") or ""
    padding = indent if isinstance(indent, int) else len(indent)
    padding = max(0, padding) + sum(map(len, options.get("separators") or ()))
    return function(as_json_data(obj, None if default is None else callee(default), padding), **options)
