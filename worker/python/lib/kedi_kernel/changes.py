"""Values that the user sets in the debugger. None of this runs the program's code."""

from __future__ import annotations

import ast
import sys
from collections import OrderedDict, deque
from collections.abc import Callable
from functools import partial
from inspect import CO_OPTIMIZED
from types import MemberDescriptorType, WrapperDescriptorType
from typing import Any

from . import fragments
from .contracts import Contract, problems_of, validate
from .storage import MISSING, are_plain, attributes, class_attribute, loaded, slot
from .tracing.code import own_code
from .tracing.frames import waiting
from .wire import export

TRUSTED_PACKAGES = {"builtins", "collections", "pydantic", "pydantic_core", "kedi", "kedi_kernel"}
#: The parts of a core schema that validation never calls.
UNCALLED = {"metadata", "serialization", "default"}


class Refused(Exception):
    """Its message is a clause that says why."""


def parts_of_target(text: str) -> dict[str, object] | None:
    """For `a.b[c]`: its `root` variable, and the sources of its `container` and `key`. None if it is no target."""
    try:
        target = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return None
    if not isinstance(target, (ast.Attribute, ast.Subscript)):
        return None
    root = target.value
    while isinstance(root, (ast.Attribute, ast.Subscript)):
        root = root.value
    key = repr(target.attr) if isinstance(target, ast.Attribute) else ast.unparse(target.slice)
    if not isinstance(root, ast.Name):
        return None
    is_field = isinstance(target, ast.Attribute)
    return {"root": root.id, "container": ast.unparse(target.value), "key": key, "isField": is_field}


def set_part(
    container: object, key: object, is_field: bool, value: object, root: object, contract: Contract | None
) -> dict[str, object]:
    """Gives the value that is now `stored`, or the `problem`. `root` holds the container, and keeps to its contract."""
    try:
        if not are_plain([key]):
            raise Refused("its key must be a number, a text or a tuple of them")
        # The program may have broken the contract itself, by changing the object.
        was_valid = contract is not None and "problems" not in validate(contract, root)
        read, write = _place(container, key, is_field)
        before = read()
        write(value)
        if contract and was_valid and (problems := validate(contract, root).get("problems")):
            write(before)
            raise Refused(f"its variable would no longer fit its annotation ({'; '.join(problems)})")  # type: ignore[arg-type]
    except (Refused, LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        return {"problem": str(error)}
    return {"stored": export(read())}


#: Reads and writes one part of an object. MISSING stands for a key that is not there.
Place = tuple[Callable[[], object], Callable[[Any], object]]


def _place(container: Any, key: Any, is_field: bool) -> Place:
    """As in a watch, `.city` and `["city"]` both reach a field or a key."""
    kind = type(container)
    has_field = type(key) is str and (key in attributes(container) or slot(container, key) is not MISSING)
    if not (is_field and has_field):
        if issubclass(kind, dict) and (not is_field or dict.__contains__(container, key)):
            return _entry(container, key)
        for base in (list, deque, bytearray, loaded("numpy", "ndarray")):
            if not is_field and base is not MISSING and issubclass(kind, base):
                store = _built_in(kind, "__setitem__")
                return partial(base.__getitem__, container, key), partial(store, container, key)
    if type(key) is not str or (not is_field and not has_field and not _is_model(kind)):
        _built_in(kind, "__setitem__")
        raise Refused(f"a {kind.__name__} has no item that can be set in place")
    if _is_model(kind):
        return _model_field(container, key)
    field = class_attribute(kind, key)
    if type(field) is not MemberDescriptorType and class_attribute(type(field), "__set__") is not MISSING:
        raise Refused(f"it would run {kind.__name__}.{key}")
    if not has_field:
        raise Refused(f"this {kind.__name__} stores no field {key}")
    write = partial(_built_in(kind, "__setattr__"), container, key)
    return lambda: attributes(container).get(key, slot(container, key)), write


def _entry(mapping: Any, key: object) -> Place:
    store = _built_in(type(mapping), "__setitem__")
    remove: Any = OrderedDict.__delitem__ if issubclass(type(mapping), OrderedDict) else dict.__delitem__
    return (
        lambda: dict.get(mapping, key, MISSING),
        lambda value: remove(mapping, key) if value is MISSING else store(mapping, key, value),
    )


def _built_in(kind: type, method: str) -> Any:
    found = class_attribute(kind, method)
    if found is not MISSING and type(found) is not WrapperDescriptorType:
        raise Refused(f"it would run {kind.__name__}.{method}")
    return found


def _is_model(kind: type) -> bool:
    base = loaded("pydantic.main", "BaseModel")
    return base is not MISSING and type.__subclasscheck__(base, kind)


def _model_field(model: Any, name: str) -> Place:
    from pydantic import ValidationError

    kind = type(model)
    stores = (slot(model, each) for each in ("__dict__", "__pydantic_extra__"))
    store = next((each for each in stores if type(each) is dict and name in each), None)
    if store is None:
        raise Refused(f"this {kind.__name__} stores no field {name}")
    if kind.model_config.get("frozen"):
        raise Refused(f"a {kind.__name__} is frozen")
    if _calls_out(kind.__pydantic_core_schema__):
        raise Refused(f"it would run the validators of {kind.__name__}")

    def write(value: object) -> None:
        try:
            kind.__pydantic_validator__.validate_assignment(model, name, value, strict=True)
        except ValidationError as error:
            raise Refused("; ".join(problems_of(error))) from None

    return lambda: {**attributes(model), **(slot(model, "__pydantic_extra__") or {})}[name], write


def set_frame_variable(number: int, is_global: bool, name: str, value: object) -> bool:
    """False if the frame has run on, or keeps its names in a mapping of the program's."""
    frame = waiting.get(number)
    if frame is None:
        return False
    code, local = frame.f_code, frame.f_locals
    if is_global or (own_code[id(code)].is_top and name not in (*code.co_varnames, *code.co_cellvars)):
        frame.f_globals[name] = value
        return True
    if type(local) is not dict and not code.co_flags & CO_OPTIMIZED:
        return False
    local[name] = value
    if sys.version_info < (3, 13):  # Until then `f_locals` is a copy.
        import ctypes

        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))
    return True


def set_prelude_name(path: str, name: str, value: object) -> object:
    """Gives the old value, so that it is not finalized here. The fragments under way have copies, which change too."""
    shared = fragments.file_at(path).globals
    old, shared[name] = shared.get(name), value
    for scope, given, _ in list(fragments.under_way.values()):
        if scope.get("__name__") == shared["__name__"] and name not in given and scope.get(name) is old:
            scope[name] = value
    return export(old)


def runs_program_code(contract: Contract) -> bool:
    """Whether validation may call a validator, a factory or an initialiser that the program supplied."""
    return _calls_out(contract.adapter.core_schema)


def _calls_out(part: Any) -> bool:
    if isinstance(part, (list, tuple)):
        return any(map(_calls_out, part))
    if not isinstance(part, dict):
        return False
    # A table of fields has no type of its own, and its keys are the program's names.
    if not isinstance(part.get("type"), str):
        return any(map(_calls_out, part.values()))
    if part.get("post_init") or part.get("custom_init"):
        return True
    hooks = (part.get(name) for name in ("function", "default_factory", "discriminator"))
    if any(callable(hook) and not _is_trusted(hook) for hook in hooks):
        return True
    return any(_calls_out(child) for name, child in part.items() if name not in UNCALLED)


def _is_trusted(function: Any) -> bool:
    module = getattr(getattr(function, "func", function), "__module__", None)
    return str(module).partition(".")[0] in TRUSTED_PACKAGES
