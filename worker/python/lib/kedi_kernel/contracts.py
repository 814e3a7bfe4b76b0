"""Annotations, and strict validation against them."""

from __future__ import annotations

import builtins
from functools import cached_property, lru_cache
from types import GenericAlias

from .promises import KediPromise, leak
from .storage import are_all
from .wire import export, hold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from pydantic import TypeAdapter, ValidationError

MAX_REPORTED_ERRORS = 10
PLAIN_ITEMS = (int, float, str, bool)

#: The names that need no import, each with its module and its expression there.
ANNOTATION_NAMES = {
    **{name: ("typing", name) for name in ["Any", "Optional", "Union", "Literal", "Annotated", "Callable", "Type"]},
    **{name: ("typing", name) for name in ["List", "Dict", "Set", "FrozenSet"]},
    **{name: ("datetime", name) for name in ["datetime", "date", "time", "timedelta"]},
    **{name: ("pydantic", name) for name in ["EmailStr", "HttpUrl", "FileUrl"]},
    **{name: ("kedi", name) for name in ("ApprovalRequest", "ApprovalDecision")},
    "Email": ("pydantic", "EmailStr"),
    "Regex": ("re", "Pattern"),
}
#: Those that fragments have been given so far.
supplied: dict[str, object] = {}


def annotation_name(name: str) -> Any:
    module, attribute = ANNOTATION_NAMES[name]
    found = getattr(__import__(module), attribute)
    return found[str] if name == "Regex" else found


def supply_annotation_names(scope: dict[str, Any], names: Iterable[str]) -> None:
    for name in names:
        if name not in scope:
            scope[name] = supplied.setdefault(name, annotation_name(name))


class Contract:
    def __init__(self, annotation: Any) -> None:
        is_type = isinstance(annotation, type) or type(annotation).__module__ in (
            "types",
            "typing",
            "typing_extensions",
        )
        if not (is_type or annotation is None):
            raise TypeError(f"an annotation must be a type, but this one is a {type(annotation).__name__}")
        self.annotation = annotation

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        try:
            hash(self.annotation)
        except TypeError:
            return _adapter(self.annotation)
        return _shared_adapter(self.annotation, repr(self.annotation))


def exact_contract(names: list[str]) -> object:
    """The union of some built-in types, for a value that the worker cannot judge itself."""
    from typing import Any, Union

    union: Any = Union
    return hold(Contract(union[tuple(Any if name == "Any" else getattr(builtins, name) for name in names)]))


def validate(contract: Contract, value: object) -> dict[str, object]:
    """Gives the `value` to store, nothing if that is the same object, or the `problems`."""
    if (plain := plain_copy(contract.annotation, value)) is not None:
        return {"value": export(plain)}
    from pydantic import ValidationError

    try:
        checked = contract.adapter.validate_python(value, strict=True)
    except ValidationError as error:
        if type(value) is KediPromise:
            leak()
        return {"problems": problems_of(error)}
    return {} if checked is value else {"value": export(checked)}


def plain_copy(annotation: Any, value: Any) -> object:
    """What Pydantic would give for a list or dict of exactly the scalars asked for, without its slow import."""
    if type(annotation) is not GenericAlias or type(value) is not annotation.__origin__:
        return None
    if type(value) is not list and type(value) is not dict:
        return None
    copy: Any = value.copy()
    columns = [copy] if type(copy) is list else [copy.keys(), copy.values()]
    kinds = annotation.__args__
    is_exact = len(kinds) == len(columns) and all(kind in PLAIN_ITEMS for kind in kinds)
    return copy if is_exact and all(map(are_all, kinds, columns)) else None


def problems_of(error: ValidationError) -> list[str]:
    """Without the inputs, which Pydantic would cut short before the masker saw them."""
    problems = error.errors(include_url=False, include_input=False)[:MAX_REPORTED_ERRORS]
    return [": ".join(filter(None, (".".join(map(str, each["loc"])), each["msg"]))) for each in problems]


@lru_cache(maxsize=1024)
def _shared_adapter(annotation: Any, _spelling: str) -> TypeAdapter[Any]:
    """Equal unions may differ in order, so the spelling is part of the key."""
    return _adapter(annotation)


def _adapter(annotation: Any) -> TypeAdapter[Any]:
    from pydantic import PydanticUserError, TypeAdapter

    try:
        return TypeAdapter(annotation, config={"arbitrary_types_allowed": True})
    except PydanticUserError as error:
        if error.code != "type-adapter-config-unused":
            raise
    # Pydantic reads its caller's locals. With the error among them, a cycle would keep every frame of this thread.
    return TypeAdapter(annotation)


def typed_dict(name: str, fields: dict[str, object]) -> Any:
    """Of the kind that Pydantic takes on every Python."""
    import pydantic  # noqa: F401 (it brings typing_extensions, so it is the package to ask for if both are missing)
    from typing_extensions import TypedDict

    make: Any = TypedDict
    return make(name, fields)


def with_descriptions(annotation: Any) -> Any:
    """Moves each bare string of an `Annotated` to where Pydantic, which ignores it, finds a description."""
    from types import UnionType
    from typing import Annotated, Literal, Union, get_args, get_origin

    from pydantic import Field

    origin: Any = get_origin(annotation)
    if origin is None or origin is Literal:
        return annotation
    arguments = get_args(annotation)
    criteria = [each.kedi_criteria for each in arguments if hasattr(each, "kedi_criteria")]
    changed = tuple(
        Field(description="\n".join([each, *criteria]))
        if origin is Annotated and isinstance(each, str)
        else with_descriptions(each)
        for each in arguments
    )
    if all(new is old for new, old in zip(changed, arguments, strict=True)):
        return annotation
    rebuild: Any = Union if origin is UnionType else origin
    return rebuild[changed]
