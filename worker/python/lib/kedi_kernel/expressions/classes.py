"""Tells the methods of a class whose effects we know from those that may be the program's.

Trust goes by the function that Python would find, not by the class that holds it, since a class can be patched.
"""

from __future__ import annotations

import builtins
import enum
import re
import sys
import types
from collections import OrderedDict, defaultdict, deque
from functools import cached_property
from types import FunctionType, ModuleType

from ..storage import MISSING, lineage, loaded, namespace
from . import reads
from .adapters import ADAPTERS, Adapter
from .refusals import class_name, would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

TEXTS = (str, bytes, bytearray)
SEQUENCES = (list, tuple, deque)
SETS = (set, frozenset)
_ORDERED: OrderedDict[None, None] = OrderedDict()
_ORDERED_VIEWS = [type(view) for view in (_ORDERED.keys(), _ORDERED.values(), _ORDERED.items())]
VIEWS: list[Any] = [view.__base__ for view in _ORDERED_VIEWS]
KEYS, VALUES, ITEMS = VIEWS
#: The built-in classes that hold an instance's data.
STORES = (*TEXTS, *SEQUENCES, *SETS, *VIEWS, dict, range, int, float, complex, slice)

_NATIVE: list[Any] = [
    *STORES,
    *(object, type, bool, OrderedDict, defaultdict, re.Pattern, re.Match, ModuleType, FunctionType),
    *(types.NoneType, types.EllipsisType, types.SimpleNamespace, types.UnionType),
    *_ORDERED_VIEWS,
    *(each for each in vars(builtins).values() if type(each) is type and issubclass(each, BaseException)),
]
_NATIVE_IDS = set(map(id, _NATIVE))
#: The native classes of modules that the program may never import.
_NATIVE_MODULES = {
    **dict.fromkeys(("date", "time", "datetime", "timedelta", "timezone", "tzinfo"), "_datetime"),
    "Decimal": "_decimal",
    "ZoneInfo": "_zoneinfo",
    "TzInfo": "pydantic_core",
}
_PYTHON_MODULES = {
    **dict.fromkeys(("PurePath", "Path"), "pathlib"),
    "UUID": "uuid",
    "Counter": "collections",
    "BaseModel": "pydantic.main",
}
#: Their methods call other methods of the instance, and its constructor.
_CALLING_BACK = {*_NATIVE_MODULES, "PurePath", "UUID", "Counter", "OrderedDict", "defaultdict", "deque"}

#: How the trusted functions start, as `origin` names them.
_TRUSTED = (
    *("enum.", "pathlib.", "uuid.", "abc.", "typing._ProtocolMeta.", "collections.Counter.", "collections.namedtuple."),
    *("pydantic.BaseModel.", "pydantic.Representation.", "pydantic.ModelMetaclass.", "pydantic.make_hash_func."),
)
_SLOTS = (types.WrapperDescriptorType, types.MethodDescriptorType, types.ClassMethodDescriptorType)
_TEXT_HOOKS = ("__repr__", "__str__", "__format__")
_CONSTRUCTORS = ("__new__", "__init__")
#: No operation on an instance that exists calls these.
_UNCALLED = {
    f"__{name}__"
    for name in [
        "init_subclass",
        "class_getitem",
        "dict",
        "weakref",
        "del",
        "annotate_func",
        "enter",
        "exit",
        "post_init",
        "new_member",
        "copy",
        "deepcopy",
        "getstate",
        "setstate",
        "get_pydantic_core_schema",
        "get_pydantic_json_schema",
    ]
}


class Profile:
    """What is known of one class. It lasts for one evaluation, since the program may change the class."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        #: The one of `STORES` that it derives from, if any.
        self.store: Any = next((store for store in STORES if issubclass(kind, store)), None)
        known = {name: base for base in lineage(kind) if (name := known_name(base))}
        #: The names of its bases that we know.
        self.bases = known.keys()
        self.calls_back = not self.bases.isdisjoint(_CALLING_BACK)
        #: Whether the class's own name may hide what its instances hold.
        self.may_hide = reads.may_be_sensitive(class_name(kind))
        self.is_enum = issubclass(kind, enum.Enum)
        self._known = [base for base in known.values() if base is not object]
        #: For `checks`: by use, what is left to check in each instance.
        self.plans: dict[tuple[str, ...], list[Any]] = {}
        self._required: set[tuple[str, ...]] = set()
        self._adapted, self._adapter = _find_adapter(kind)
        self._overrides_nothing = False

    @cached_property
    def adapter(self) -> Adapter | None:
        if self._adapter:
            self._refuse_overrides(lineage(self._adapted), _CONSTRUCTORS)
        return self._adapter

    def find(self, name: str) -> Any:
        """The attribute that Python would find in the class, or `MISSING`."""
        for base in lineage(self.kind):
            if name in (names := namespace(base)):
                return names[name]
        return MISSING

    def require(self, hooks: tuple[str, ...]) -> None:
        """Refuses unless each of these methods is absent or trusted."""
        if hooks not in self._required:
            for name in hooks:
                if not is_trusted(self.find(name), name):
                    raise would(f"run {self.owner_of(name)}.{name}")
            self._required.add(hooks)

    def require_no_overrides(self) -> None:
        """For code that may call any method of the bases that we know."""
        if not self._overrides_nothing:
            bases = [each for base in self._known for each in lineage(base)]
            self._refuse_overrides(bases, () if self.calls_back and not self.is_enum else _CONSTRUCTORS)
            self._overrides_nothing = True

    def owner_of(self, name: str) -> str:
        return class_name(next((base for base in lineage(self.kind) if name in namespace(base)), self.kind))

    def _refuse_overrides(self, bases: Iterable[type], spared: tuple[str, ...]) -> None:
        ours = {id(base): namespace(base) for base in bases}
        for base in lineage(self.kind):
            if id(base) in ours or base is object:
                continue
            for name, value in list(namespace(base).items()):
                if type(name) is not str or name in spared or name in _UNCALLED or not _is_code(value):
                    continue
                is_hook = name.startswith("__") or any(name in names for names in ours.values())
                if is_hook and not is_trusted(value, name):
                    raise would(f"run {class_name(base)}.{name}")


profiles: dict[int, Profile] = {}


def profile_of(value: object) -> Profile:
    kind = type(value)
    profile = profiles.get(id(kind)) or profiles.setdefault(id(kind), Profile(kind))
    if profile.may_hide:
        reads.take_instance(class_name(kind), value)
    return profile


def known_name(kind: type) -> str | None:
    """The name of a class whose methods we know."""
    name = class_name(kind)
    if id(kind) in _NATIVE_IDS:
        return name
    if name in _NATIVE_MODULES:
        is_patched = type(kind) is not type or any(type(each) is FunctionType for each in namespace(kind).values())
        return name if loaded(_NATIVE_MODULES[name], name) is kind and not is_patched else None
    return name if name in _PYTHON_MODULES and loaded(_PYTHON_MODULES[name], name) is kind else None


def origin(code: types.CodeType, names: dict[str, Any]) -> str:
    """A Python function's package and qualified name, from its code and its globals, which a wrapper cannot copy."""
    module = dict.get(names, "__name__")
    found = sys.modules.get(module) if type(module) is str else None
    if type(module) is str and type(found) is ModuleType and vars(found) is names:
        return f"{module.partition('.')[0]}.{code.co_qualname}"
    return ""


def is_trusted(function: Any, name: str) -> bool:
    """Whether we know what `function` does when Python calls it as the method `name`."""
    kind = type(function)
    if function is MISSING or function is None:
        return True
    if kind is FunctionType:
        return origin(function.__code__, function.__globals__).startswith(_TRUSTED) or is_generated(function)
    if kind is classmethod or kind is staticmethod:
        return is_trusted(function.__func__, name)
    if kind is property or kind is enum.property:
        return is_trusted(function.fget, name)
    if kind is types.BuiltinFunctionType:
        return name == "__new__" == function.__name__
    if any(kind is each for each in _SLOTS) or kind is types.GetSetDescriptorType:
        is_own = function.__name__ == name or (name in _TEXT_HOOKS and function.__name__ in _TEXT_HOOKS)
        return is_own and known_name(function.__objclass__) is not None
    return False


def is_generated(function: Any) -> bool:
    """Whether `dataclasses` wrote this method, which then does no more than compare, hash or show the fields."""
    if type(function) is not FunctionType:
        return False
    if origin(function.__code__, function.__globals__).startswith(("dataclasses._recursive_repr.", "reprlib.")):
        return is_generated(vars(function).get("__wrapped__"))
    return is_generated_code(function.__code__)


def is_generated_code(code: types.CodeType) -> bool:
    return code.co_qualname.startswith("__create_fn__.") and code.co_name != "__init__"


def is_descriptor(value: object) -> bool:
    return any("__get__" in namespace(base) for base in lineage(type(value)))


def _is_code(value: object) -> bool:
    return callable(value) or is_descriptor(value)


def _find_adapter(kind: type) -> tuple[type, Adapter | None]:
    for base in lineage(kind):
        for module, name, adapter in ADAPTERS.get(class_name(base), ()):
            if loaded(module, name) is base:
                return base, adapter
    return kind, None
