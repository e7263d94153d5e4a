"""Numba's translation of a typed function to LLVM IR, with shorter code for what kernels do most.

LLVM would arrive at the same machine code, but printing, parsing and optimizing the longer form takes seconds.
"""

# mypy: allow-untyped-calls

from collections import Counter
from typing import Any

from numba.core import cgutils, ir, lowering, typed_passes, types
from numba.core.compiler_machinery import register_pass


class _Lower(lowering.Lower):
    def _find_singly_assigned_variable(self) -> None:
        """These need no stack slot. Numba counts only those that are used in one block, so no argument."""
        super()._find_singly_assigned_variable()
        targets = {
            label: [assignment.target.name for assignment in block.find_insts(ir.Assign)]
            for label, block in self.blocks.items()
        }
        counts = Counter(name for names in targets.values() for name in names)
        self._singly_assigned_vars |= {name for name in targets[min(targets)] if counts[name] == 1}

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if (address := self._address(array, index)) is None:
            return super().lower_getitem(result, expression, array, index, signature)
        item = self.context.unpack_value(self.builder, signature.args[0].dtype, address)
        return self.context.cast(self.builder, item, signature.return_type, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (address := self._address(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        kind = signature.args[0].dtype
        return self.context.pack_value(self.builder, kind, self._cast_var(value, kind), address)

    def _address(self, array: Any, index: Any) -> Any:
        """Of one item of a contiguous array, without first copying the array's header to the stack. Or None."""
        kind, index_kind = self.typeof(array.name), self.typeof(index.name)
        is_tuple = isinstance(index_kind, types.BaseTuple)
        index_kinds = list(index_kind) if is_tuple else [index_kind]
        if type(kind) is not types.Array or kind.layout != "C" or not kind.aligned:
            return None
        if self.context.enable_boundscheck:
            return None
        if len(index_kinds) != kind.ndim or not all(isinstance(it, types.Integer) for it in index_kinds):
            return None
        code, header, value = self.builder, self.loadvar(array.name), self.loadvar(index.name)
        field = self.context.data_model_manager[kind].get_field_position
        offset = None
        for axis, at in enumerate(cgutils.unpack_tuple(code, value) if is_tuple else [value]):
            size = code.extract_value(header, [field("shape"), axis])
            at = self.context.cast(code, at, types.unliteral(index_kinds[axis]), types.intp)
            if index_kinds[axis].signed:
                at = code.select(cgutils.is_neg_int(code, at), code.add(at, size), at)
            offset = at if offset is None else code.add(code.mul(offset, size), at)
        return code.gep(code.extract_value(header, field("data")), [offset])


@register_pass(mutates_CFG=True, analysis_only=False)
class KernelLowering(typed_passes.NativeLowering):
    _name = "orbweb_kernel_lowering"
    lowering_class = _Lower
