"""The GPU layer: contexts, reductions, FFTs and packed bits. It knows nothing of spins, and imports wgpu late."""

from spinsweep.gpu.adapters import Adapter as Adapter
from spinsweep.gpu.adapters import list_adapters as list_adapters
from spinsweep.gpu.adapters import select_adapter as select_adapter
from spinsweep.gpu.arrays import fftn, ifftn, irfftn, reduce, rfftn
from spinsweep.gpu.bits import count_common_bits, encode_bits
from spinsweep.gpu.buffers import Buffer as Buffer
from spinsweep.gpu.context import Context as Context
from spinsweep.gpu.context import get_context, is_available
from spinsweep.gpu.kernels import Bound as Bound
from spinsweep.gpu.kernels import Kernel as Kernel
from spinsweep.gpu.streams import Stream as Stream

__all__ = [
    "count_common_bits",
    "encode_bits",
    "fftn",
    "get_context",
    "ifftn",
    "irfftn",
    "is_available",
    "reduce",
    "rfftn",
]
