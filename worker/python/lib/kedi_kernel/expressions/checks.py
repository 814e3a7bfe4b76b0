"""Whether native code may be given a value: it may call some methods of the value, and of all that the value holds.

Checking a value also pays for one pass over it, and notes it as read.
"""

from __future__ import annotations

from gc import get_referents
from types import MemberDescriptorType

from ..storage import MISSING, attributes, loaded, named_items, slot
from . import reads
from .budget import SMALL_INT, spend, spend_bits
from .classes import ITEMS, KEYS, SEQUENCES, SETS, VALUES, Profile, is_descriptor, is_generated, is_trusted, profile_of
from .refusals import Refused, name_of, would, would_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import Any

    #: The methods that an operation may call, the most telling first.
    Use = tuple[str, ...]

#: Library code looks at any operand's class, as `isinstance` does.
LOOKUP = ("__getattribute__", "__class__")
EQUAL = ("__eq__", "__ne__", *LOOKUP)
HASH = ("__hash__", *EQUAL)
ORDER = ("__lt__", "__gt__", "__le__", "__ge__", *EQUAL)
REPR = ("__repr__", "__repr_args__", "__repr_name__", "__repr_str__", "__repr_recursion__", *LOOKUP)
STR = ("__str__", *REPR)
FORMAT = ("__format__", *STR)
NUMBER = ("__index__", "__int__", "__float__", "__complex__", "__trunc__", *LOOKUP)
#: For a function that may do anything with its argument. Only data passes, never a record or an object.
ANY = tuple(
    dict.fromkeys(
        (
            *("__iter__", "__len__", "__getitem__", "__contains__", "__bool__", "__getattr__", "__fspath__"),
            *("__bytes__", "__buffer__", "__round__", "__abs__", "__floor__", "__ceil__", *NUMBER, *FORMAT, *ORDER),
            *("__hash__", "__radd__", "__rsub__", "__rmul__", "__rtruediv__", "__rfloordiv__", "__rmod__", "__rpow__"),
            "__rdivmod__",
        )
    )
)
#: The `repr` of a set, a deque or an OrderedDict lists it, and comparing those may too.
_LISTING = ("__iter__", "__len__", "__contains__")
_OF_METACLASS = ("__getattribute__", "__eq__", "__ne__", "__hash__", "__instancecheck__")
_ERROR_FIELDS = ("args", "errno", "strerror", "filename", "filename2", "msg", "message", "reason", "encoding")
_REMEMBERED_SIZE = 64
_MAX_DECIMAL_DIGITS = 10_000

#: By id and use, the large containers that have passed.
passed: dict[tuple[int, Use], object] = {}


def require(value: Any, use: Use) -> Any:
    """Gives the value back, or refuses."""
    if type(value) is str:
        reads.use_text(value)
    else:
        _check_all((value,), use, set())
    return value


def require_all(values: Collection[Any], use: Use) -> None:
    spend(len(values))
    _check_all(values, use, set())


def hashed(value: Any) -> Any:
    return require(value, HASH)


def tested(value: Any) -> Any:
    """Gives the value back if its truth can be asked."""
    kind = type(value)
    if kind is bool or kind is str or kind is int or value is None or kind is list or kind is dict or kind is float:
        return value
    profile = profile_of(value)
    if profile.adapter:
        profile.adapter.check_truth(value)
    else:
        profile.require(("__len__",) if profile.find("__bool__") is MISSING else ("__bool__",))
        if profile.is_enum:
            profile.require(LOOKUP)
    return value


def mapping_behind(view: object) -> Any:
    return get_referents(view)[0]


def _check_all(values: Iterable[Any], use: Use, ancestors: set[int]) -> None:
    of_numbers, add_text, chars = reads.Reads.of_numbers, reads.texts.add, 0
    for value in values:
        kind = type(value)
        if kind is str:
            add_text(value)
            chars += len(value)
        elif (kind is float or (kind is int and -SMALL_INT < value < SMALL_INT)) and not of_numbers:
            continue
        elif kind is not bool and value is not None and id(value) not in ancestors:
            ancestors.add(id(value))
            _check(value, use, ancestors)
            ancestors.remove(id(value))
    spend(chars >> 3)


def _check(value: Any, use: Use, ancestors: set[int]) -> None:
    kind = type(value)
    if kind is list or kind is tuple or kind is dict:
        return _check_store(value, kind, use, ancestors)
    spend(8)
    profile = profile_of(value)
    if profile.adapter:
        return profile.adapter.check(value, use)
    profile.require(use)
    profile_of(kind).require(_OF_METACLASS)
    if profile.calls_back or use is ANY:
        profile.require_no_overrides()
    if use is ANY and not (profile.store or profile.calls_back or profile.is_enum or "Pattern" in profile.bases):
        raise would(f"let a library use this {name_of(value)}, which may run its code")
    if profile.store in SETS:
        profile.require(_LISTING)
    if profile.store:
        _check_store(value, profile.store, use, ancestors)
    inner = _inner(use)
    if fields := _fields(value, profile, use):
        _check_entries(value, list(fields.items()), inner, ancestors)
    _check_all(_parts(value, profile, use), inner, ancestors)
    if "OrderedDict" in profile.bases:
        _check_all(list(dict.keys(value)), HASH, ancestors)


def _inner(use: Use) -> Use:
    """A container shows its members by their `repr`."""
    return REPR if use is STR or use is FORMAT else use


def _check_store(value: Any, store: Any, use: Use, ancestors: set[int]) -> None:
    if store is dict or store in SEQUENCES or store in SETS:
        size = store.__len__(value)
        spend(4 + size)
        is_remembered = size > _REMEMBERED_SIZE and _inner(use) is not REPR and id(value) not in reads.marks
        if is_remembered and (id(value), use) in passed:
            return
        if store is dict:
            _check_entries(value, list(dict.items(value)), _inner(use), ancestors)
        else:
            members = list(store.__iter__(value))
            reads.take_members(value, members)
            _check_all(members, _inner(use), ancestors)
        if is_remembered:
            passed[id(value), use] = value
    elif store is str:
        reads.use_text(str.__str__(value))
    elif store is bytes or store is bytearray:
        spend(store.__len__(value) >> 3)
        reads.use_text(store.decode(value, errors="replace"))
    elif store is int or store is float:
        spend_bits(int.bit_length(value) if store is int else 0)
        reads.use_number(value, store)
    elif store is range or store is slice:
        _check_all((value.start, value.stop, value.step), _inner(use), ancestors)
    elif store is KEYS or store is VALUES or store is ITEMS:
        _check_view(value, store, use, ancestors)


def _check_view(view: object, store: type, use: Use, ancestors: set[int]) -> None:
    mapping = mapping_behind(view)
    spend(dict.__len__(mapping))
    if type(mapping) is not dict:
        profile_of(mapping).require_no_overrides()
    # Views are compared by looking up each other's keys.
    _check_all(list(dict.keys(mapping)), HASH, ancestors)
    if store is KEYS:
        _check_all(list(dict.keys(mapping)), _inner(use), ancestors)
    else:
        _check_entries(mapping, list(dict.items(mapping)), _inner(use), ancestors)


def _check_entries(container: object, entries: list[tuple[Any, Any]], use: Use, ancestors: set[int]) -> None:
    ordinary = () if id(container) in reads.marks else reads.ordinary
    members = []
    for key, value in entries:
        if type(key) is not str or key not in ordinary:
            reads.take(container, key, value)
        members += (key, value)
    _check_all(members, use, ancestors)


def _fields(value: object, profile: Profile, use: Use) -> dict[str, Any] | None:
    """The fields that a record's methods will compare, hash or show."""
    if "BaseModel" in profile.bases:
        computed = profile.find("__pydantic_computed_fields__")
        if "__repr__" in use and type(computed) is dict and computed:
            raise would_run(value, next(iter(computed)))
        extra, private = (named_items(slot(value, name)) for name in ("__pydantic_extra__", "__pydantic_private__"))
        return attributes(value) | extra | private
    if "SimpleNamespace" in profile.bases:
        return attributes(value)
    declared = profile.find("__dataclass_fields__")
    if type(declared) is not dict or not any(is_generated(profile.find(hook)) for hook in use):
        return None
    stored, fields = attributes(value), {}
    for name in named_items(declared):
        default = profile.find(name)
        if type(default) is MemberDescriptorType:
            default = slot(value, name)
        elif is_descriptor(default):
            raise would_run(value, name)
        fields[name] = stored.get(name, default)
        if fields[name] is MISSING:
            profile.require(("__getattr__",))
    return fields


def _parts(value: Any, profile: Profile, use: Use) -> list[object]:
    """What else its methods will use. A value that is made of a text gives that text, which may be a secret."""
    bases, is_shown = profile.bases, "__repr__" in use
    if "datetime" in bases or "time" in bases:
        require(value.tzinfo, ANY)
        return []
    if "Decimal" in bases:
        _check_decimal(value)
        return [str(value)] if reads.Reads.of_numbers else []
    if "PurePath" in bases or "UUID" in bases:
        return [str(value)]
    if "Match" in bases:
        return [value.string]
    if "Pattern" in bases:
        return [value.pattern]
    if "Counter" in bases:
        require_all(list(dict.values(value)), ANY)
        require_all(list(dict.keys(value)), HASH)
    if not is_shown:
        return []
    if profile.is_enum:
        member = attributes(value).get("_value_")
        # That of a class which the enum mixes in.
        if not is_trusted(profile.find("_value_repr_"), "__repr__"):
            raise would_run(value, "__repr__")
        return [] if member is value else [member]
    if "defaultdict" in bases:
        return [value.default_factory]
    if "BaseException" in bases:
        # An error shows its one argument by `str`.
        require_all([part for name in _ERROR_FIELDS if (part := slot(value, name)) is not MISSING], STR)
        require_all(slot(value, "args"), STR)
    if "module" in bases:
        raise would("run the module's loader")
    return []


def _check_decimal(number: Any) -> None:
    """Its exponent and the context's precision decide how many digits an operation makes."""
    digits = max(abs(number.adjusted()), number.__sizeof__(), loaded("_decimal", "getcontext")().prec)
    if digits > _MAX_DECIMAL_DIGITS:
        raise Refused("budget", f"it would work on a Decimal of more than {_MAX_DECIMAL_DIGITS:,} digits")
    spend((digits >> 3) ** 2)
