"""Attributes: what an object stores, and the properties of the standard value types."""

from __future__ import annotations

import enum
import types
from collections import namedtuple

from ..fragments import Arguments
from ..storage import MISSING, lineage, named_items, namespace, slot
from . import reads
from .budget import spend
from .checks import ANY, require
from .classes import Profile, is_descriptor, is_trusted, known_name, profile_of
from .refusals import class_name, name_of, would

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_TUPLE_FIELD = type(vars(namedtuple("Pair", "first"))["first"])
#: Reading one of these binds it, and runs nothing.
_BINDING = (
    *(types.FunctionType, staticmethod, types.MethodDescriptorType, types.ClassMethodDescriptorType),
    types.WrapperDescriptorType,
)
#: Native getters. Those of the classes that we know run nothing, apart from the second set.
_ALWAYS_READ = {"__dict__", "__class__"}
_NEVER_READ = {"__annotations__", "__annotate__", "__doc__", "__text_signature__", "__abstractmethods__", "mapping"}
#: A lambda would lead to the guards and operands by these.
_INTERNAL = {"__globals__", "__closure__"}

#: By a class's id and a name, how its instances give a field that they store.
readers: dict[tuple[int, str], Callable[[Any, str], Any]] = {}


def attribute(value: Any, name: str) -> Any:
    if read := readers.get((id(type(value)), name)):
        try:
            found = read(value, name)
        except AttributeError:
            return _unstored(value, name)
        return found if name in reads.ordinary and not reads.marks else reads.take(value, name, found)
    spend(16)
    profile = profile_of(value)
    if profile.adapter:
        return profile.adapter.attribute(value, name)
    return own_attribute(value, name)


def own_attribute(value: Any, name: str) -> Any:
    """As Python's, whether or not the value has an adapter."""
    profile = profile_of(value)
    profile.require(("__getattribute__",))
    if issubclass(type(value), type):
        return _of_class(value, name)
    if issubclass(type(value), types.ModuleType) and (found := _stored(value).get(name, MISSING)) is not MISSING:
        return reads.take(value, name, found)
    if name in _INTERNAL:
        raise would(f"read the interpreter's own {name}")
    declared = profile.find(name)
    kind = type(declared)
    if kind is types.MemberDescriptorType or kind is _TUPLE_FIELD or not is_descriptor(declared):
        if kind is types.MemberDescriptorType and ("UUID" in profile.bases or "PurePath" in profile.bases):
            require(value, ANY)  # Its text may be a secret.
        if issubclass(type(value), types.ModuleType):
            return _unstored(value, name)
        if profile.adapter is None and not profile.calls_back and not profile.may_hide:
            readers[id(type(value)), name] = object.__getattribute__
        try:
            return reads.take(value, name, object.__getattribute__(value, name))
        except AttributeError:
            return _unstored(value, name)
    is_data = any("__set__" in namespace(base) or "__delete__" in namespace(base) for base in lineage(kind))
    if not is_data and (found := _stored(value).get(name, MISSING)) is not MISSING:
        return reads.take(value, name, found)
    if _only_binds(declared):
        return declared.__get__(value, type(value))
    return _computed(value, profile, name, declared)


def stored_field(value: object, name: str) -> Any:
    """A record's field, for `record["name"]`, or `MISSING`."""
    found = _stored(value).get(name, MISSING)
    if found is MISSING:
        declared = profile_of(value).find(name)
        found = declared.__get__(value) if type(declared) is _TUPLE_FIELD else _extra(value, name)
        if type(declared) is types.MemberDescriptorType:
            found = slot(value, name)
    return found if found is MISSING else reads.take(value, name, found)


def _stored(value: object) -> dict[str, Any]:
    return named_items(slot(value, "__dict__"))


def _extra(model: object, name: str) -> Any:
    for store in ("__pydantic_extra__", "__pydantic_private__"):
        if name in (fields := named_items(slot(model, store))):
            return fields[name]
    return MISSING


def _unstored(value: Any, name: str) -> Any:
    profile = profile_of(value)
    if type(value) is Arguments:
        return reads.take(value, name, value.get(name))
    profile.require(("__getattr__",))
    if issubclass(type(value), types.ModuleType) and "__getattr__" in _stored(value):
        raise would("run the module's __getattr__")
    if "BaseModel" in profile.bases and (found := _extra(value, name)) is not MISSING:
        return reads.take(value, name, found)
    raise AttributeError(f"'{name_of(value)}' object has no attribute '{name}'")


def _only_binds(declared: Any) -> bool:
    if type(declared) is classmethod:  # Before Python 3.13 it may wrap a property.
        return type(declared.__func__) is types.FunctionType
    return any(type(declared) is each for each in _BINDING)


def _computed(value: Any, profile: Profile, name: str, declared: Any) -> Any:
    if type(declared) is types.GetSetDescriptorType and declared.__name__ == name and name not in _NEVER_READ:
        if name == "__dict__":
            return reads.stand_for(value, declared.__get__(value))
        if name in _ALWAYS_READ or known_name(declared.__objclass__):
            if "date" in profile.bases:
                readers[id(type(value)), name] = object.__getattribute__
            if profile.store in (int, float):
                require(value, ("__getattribute__",))
            return reads.take(value, name, declared.__get__(value))
    elif profile.is_enum and name in ("name", "value") and is_trusted(declared, name):
        read = readers[id(type(value)), name] = lambda member, name: object.__getattribute__(member, f"_{name}_")
        return reads.take(value, name, read(value, name))
    elif type(declared) is property and profile.calls_back and is_trusted(declared, name):
        found = declared.__get__(require(value, ANY))
        return tuple(found) if name == "parents" else found
    raise would(f"run the property {profile.owner_of(name)}.{name}")


def _of_class(kind: type, name: str) -> Any:
    if issubclass(type(kind), enum.EnumType):
        members = named_items(namespace(kind).get("_member_map_"))
        if name == "__members__":
            return members
        if name in members:
            return members[name]
    of_metaclass = profile_of(kind).find(name)
    if of_metaclass is vars(type).get(name) and name not in _NEVER_READ and not _only_binds(of_metaclass):
        return type.__getattribute__(kind, name)
    declared = next((namespace(base)[name] for base in lineage(kind) if name in namespace(base)), MISSING)
    if is_descriptor(of_metaclass) and not (declared is not MISSING and _only_binds(of_metaclass)):
        raise would(f"run {name_of(kind)}.{name}")
    if declared is MISSING:
        profile_of(kind).require(("__getattr__",))
        raise AttributeError(f"type object '{class_name(kind)}' has no attribute '{name}'")
    if _only_binds(declared):
        return declared.__get__(None, kind)
    if is_descriptor(declared) and type(declared) is not property:
        raise would(f"run {name_of(declared)}.__get__")
    return reads.take(kind, name, declared)
