"""Pass a named tuple between kernels by its address.

numba copies every word of a tuple at each call, which for one that holds many arrays is slow to run and far
slower to compile. A reference has the same attributes, and loads only those that are used.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed, lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, models, register_model

_intrinsic: Any = intrinsic


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target})")

    def field(self, name: str) -> Any:
        kind = self.target[self.target.fields.index(name)]
        return _Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind

    @property
    def mangling_args(self) -> tuple[str, tuple]:
        return f"Reference{self.target.instance_class.__name__}", ()


@register_model(_Reference)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:  # type: ignore[override]
        return kind.field(name)


@lower_getattr_generic(_Reference)
def _load_field(context: Any, builder: Any, kind: _Reference, value: Any, name: str) -> Any:
    address = cgutils.gep_inbounds(builder, value, 0, kind.target.fields.index(name))
    if isinstance(kind.field(name), _Reference):
        return address
    return impl_ret_borrowed(context, builder, kind.field(name), builder.load(address))


@_intrinsic
def reference(_: Any, target: Any) -> Any:
    """Return a reference to a named tuple, which lasts until the calling kernel returns."""
    return _Reference(target)(target), lambda _, builder, __, values: cgutils.alloca_once_value(
        builder, *values
    )
