"""Whether native code may be given a value: it may call some methods of the value, and of all that the value holds.

Checking a value also pays for one pass over it, and notes it as read.
"""

from __future__ import annotations

import sys
from gc import get_referents
from types import MemberDescriptorType

from ..storage import MISSING, attributes, named_items, slot
from . import reads
from .budget import SMALL_INT, Budget, spend, spend_bits
from .classes import ITEMS, KEYS, SEQUENCES, SETS, VALUES, Profile, is_descriptor, is_generated, is_trusted, profile_of
from .refusals import Refused, class_name, would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable
    from typing import Any

    #: The methods that an operation may call, the most telling first.
    Use = tuple[str, ...]
    #: Gives some of what a value holds, by name if it has names.
    Parts = Callable[[Any], dict[str, Any] | list[Any]]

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
_AS_KEYS = ("__hash__", *ORDER)
#: The `repr` of a set, a deque or an OrderedDict lists it, and comparing those may too.
_LISTING = ("__iter__", "__len__", "__contains__")
_OF_METACLASS = ("__getattribute__", "__eq__", "__ne__", "__hash__", "__instancecheck__")
_ERROR_FIELDS = ("args", "errno", "strerror", "filename", "filename2", "msg", "message", "reason", "encoding")
_REMEMBERED_SIZE = 64
_MAX_DECIMAL_DIGITS = 10_000

#: By id and use, the large containers that have passed, and the steps that it took.
passed: dict[tuple[int, Use], tuple[object, int]] = {}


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


def is_cleared(value: object, use: Use) -> bool:
    """Whether its class has passed, and holds nothing that would need a check in each instance, as a date does."""
    profile = profile_of(value)
    return profile.store is None and profile.plans.get(use) == []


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
    spend(12)
    profile = profile_of(value)
    if profile.adapter:
        return profile.adapter.check(value, use)
    plan = profile.plans.get(use)
    if plan is None:
        plan = profile.plans[use] = _plan(profile, use)
    if profile.store:
        _check_store(value, profile.store, use, ancestors)
    for parts_of, use_of_parts in plan:
        parts = parts_of(value)
        if type(parts) is dict:
            _check_entries(value, list(parts.items()), use_of_parts, ancestors)
        elif parts:
            _check_all(parts, use_of_parts, ancestors)


def _plan(profile: Profile, use: Use) -> list[tuple[Parts, Use]]:
    """Checks a class. Gives what its methods will use of an instance, apart from a built-in store, and how."""
    profile.require((*use, *LOOKUP))
    profile_of(profile.kind).require(_OF_METACLASS)
    if profile.calls_back or use is ANY:
        profile.require_no_overrides()
    if use is ANY and not (profile.store or profile.calls_back or "Pattern" in profile.bases):
        raise would(f"let a library use this {class_name(profile.kind)}, which may run its code")
    if profile.store in SETS:
        profile.require(_LISTING)
    plan: list[tuple[Parts, Use]] = [
        (parts_of, fixed or _inner(use)) for base, parts_of, fixed in _PARTS if base in profile.bases
    ]
    if "__repr__" in use:
        plan += [(parts_of, fixed) for base, parts_of, fixed in _SHOWN_PARTS if base in profile.bases]
        if profile.is_enum:
            # `_value_repr_` is the `__repr__` of a class that the enum mixes in.
            if not is_trusted(profile.find("_value_repr_"), "__repr__"):
                raise would(f"run {class_name(profile.kind)}.__repr__")
            plan.append((_of_member, REPR))
        if "BaseModel" in profile.bases:
            for table in ("__pydantic_fields__", "__pydantic_computed_fields__"):
                _require_stored(profile, named_items(profile.find(table)))
        if "module" in profile.bases:
            raise would("run the module's loader")
    if any(is_generated(profile.find(hook)) for hook in use):
        names = named_items(profile.find("__dataclass_fields__"))
        _require_stored(profile, names)
        profile.require(("__getattr__",))
        plan.append((lambda record: {name: getattr(record, name, None) for name in names}, _inner(use)))
    return plan


def _require_stored(profile: Profile, names: Iterable[str]) -> None:
    for name in names:
        if is_descriptor(declared := profile.find(name)) and type(declared) is not MemberDescriptorType:
            raise would(f"run the property {profile.owner_of(name)}.{name}")


def _inner(use: Use) -> Use:
    """A container shows its members by their `repr`."""
    return REPR if use is STR or use is FORMAT else use


def _as_keys(use: Use) -> Use:
    """A set and a view of a dict are compared by looking up each other's members."""
    return _AS_KEYS if use is EQUAL or use is ORDER else _inner(use)


def _check_store(value: Any, store: Any, use: Use, ancestors: set[int]) -> None:
    if store is dict or store in SEQUENCES or store in SETS:
        size = store.__len__(value)
        before = Budget.left
        is_remembered = size > _REMEMBERED_SIZE and _inner(use) is not REPR and id(value) not in reads.marks
        if is_remembered and (id(value), use) in passed:
            return spend(passed[id(value), use][1] >> 2)
        spend(4 + size)
        if store is dict:
            _check_entries(value, list(dict.items(value)), _inner(use), ancestors)
        else:
            members = list(store.__iter__(value))
            reads.take_members(value, members)
            _check_all(members, _as_keys(use) if store in SETS else _inner(use), ancestors)
        if is_remembered:
            passed[id(value), use] = value, before - Budget.left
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
    _check_all(list(dict.keys(mapping)), HASH, ancestors)
    if store is KEYS:
        _check_all(list(dict.keys(mapping)), _inner(use), ancestors)
    else:
        _check_entries(mapping, list(dict.items(mapping)), _as_keys(use), ancestors)


def _check_entries(container: object, entries: list[tuple[Any, Any]], use: Use, ancestors: set[int]) -> None:
    ordinary = () if id(container) in reads.marks else reads.ordinary
    members: list[object] = []
    for key, value in entries:
        if type(key) is not str or key not in ordinary:
            reads.take(container, key, value)
        members += (key, value)
    _check_all(members, use, ancestors)


def _of_model(model: Any) -> dict[str, object]:
    stores = (model.__dict__, *(getattr(model, name, None) for name in ("__pydantic_extra__", "__pydantic_private__")))
    return {name: value for store in stores if store is not None for name, value in named_items(store).items()}


def _of_member(member: object) -> dict[str, object]:
    return {"value": attributes(member).get("_value_")}


def _of_error(error: BaseException) -> dict[str, object]:
    fields = {name: part for name in _ERROR_FIELDS if (part := slot(error, name)) is not MISSING}
    # An error shows its one argument by `str`.
    return fields | {"0": fields["args"][0]} if len(fields["args"]) == 1 else fields


def _of_decimal(number: Any) -> list[object]:
    """Its exponent and the context's precision decide how many digits an operation makes."""
    digits = max(abs(number.adjusted()), number.__sizeof__() - 100, sys.modules["_decimal"].getcontext().prec)
    if digits > _MAX_DECIMAL_DIGITS:
        raise Refused("budget", f"it would work on a Decimal of more than {_MAX_DECIMAL_DIGITS:,} digits")
    spend((digits >> 3) ** 2)
    return [str(number)] if reads.Reads.of_numbers else []


def _of_path(path: object) -> list[object]:
    if type(parts := slot(path, "_raw_paths")) is list:
        require(parts, ANY)
    return [str(path)]


#: For a base class: what its methods use of an instance, and how, if not as the instance itself is used. A value that
#: is made of a text gives that text, which may be a secret.
_PARTS: list[tuple[str, Parts, Use | None]] = [
    ("datetime", lambda moment: [moment.tzinfo], ANY),
    ("time", lambda moment: [moment.tzinfo], ANY),
    ("Decimal", _of_decimal, None),
    ("PurePath", _of_path, None),
    ("UUID", lambda uuid: [str(uuid)], None),
    ("Match", lambda match: [match.string], None),
    ("Pattern", lambda pattern: [pattern.pattern], None),
    ("OrderedDict", lambda mapping: list(dict.keys(mapping)), HASH),
    ("Counter", lambda counter: list(dict.keys(counter)), HASH),
    ("Counter", lambda counter: list(dict.values(counter)), ANY),
    ("BaseModel", _of_model, None),
    ("SimpleNamespace", attributes, None),
]
#: And what only its text takes.
_SHOWN_PARTS: list[tuple[str, Parts, Use]] = [
    ("defaultdict", lambda mapping: [mapping.default_factory], REPR),
    ("BaseException", _of_error, STR),
]
