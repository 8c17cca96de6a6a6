"""Compiled shaders, and their bindings by variable name."""

import re

from spinsweep.errors import DeviceError
from spinsweep.gpu import native
from spinsweep.gpu.buffers import Buffer, View
from spinsweep.gpu.device import OpenDevice

PARAM_WORDS = 16
RESOURCE = re.compile(r"^[ \t]*var<\s*(uniform|storage)\s*(?:,\s*(read_write|read)\s*)?>\s*(\w+)", re.MULTILINE)


class Kernel:
    """A shader whose entry point is `main`. Its resources are numbered here; binding 0 is each dispatch's `params`."""

    def __init__(self, context: OpenDevice, path: str, source: str) -> None:
        self.context, self.path, self.text = context, path, source
        self.names = ["params"]
        self.written: set[str] = set()
        layouts = [{"type": "uniform", "has_dynamic_offset": True}]

        def number(match: re.Match[str]) -> str:
            space, access, name = match.groups()
            if name != "params":
                self.names.append(name)
                is_read_only = space == "storage" and access != "read_write"
                if access == "read_write":
                    self.written.add(name)
                layouts.append({"type": "read-only-storage" if is_read_only else space})
            return f"@group(0) @binding({self.names.index(name)}) {match[0]}"

        self.source = RESOURCE.sub(number, source)
        with context.guard(f"compiling {path}"):
            device = context.device
            self.layout = device.create_bind_group_layout(
                entries=[{"binding": i, "visibility": "COMPUTE", "buffer": entry} for i, entry in enumerate(layouts)]
            )
            self.pipeline = device.create_compute_pipeline(
                label=path,
                layout=device.create_pipeline_layout(bind_group_layouts=[self.layout]),
                compute={"module": native.compile_module(context, path, self.source), "entry_point": "main"},
            )

    def bind(self, /, **buffers: Buffer | View | None) -> "Bound":
        """Attach buffers by their WGSL names. Names that the shader does not declare are ignored."""
        views = [self.context.params.view(0, 4 * PARAM_WORDS)]
        for name in self.names[1:]:
            buffer = buffers.get(name)
            if buffer is None:
                raise TypeError(f"{self.path} needs a buffer for {name!r}")
            if buffer.nbytes > self.context.max_binding_bytes:
                raise DeviceError(
                    f"{self.context.name}: cannot bind {buffer.nbytes:,} bytes as {name!r} in {self.path}: "
                    f"a binding holds at most {self.context.max_binding_bytes:,}."
                )
            views.append(buffer.view(0, buffer.nbytes))
        return Bound(self, views)


class Bound:
    """A kernel with its buffers, ready for `Stream.dispatch`."""

    def __init__(self, kernel: Kernel, views: list[View]) -> None:
        self.kernel, self.views = kernel, views
        self._handles: list[object] = []
        self._written = [view.buffer for name, view in zip(kernel.names, views, strict=True) if name in kernel.written]

    def prepare(self) -> None:
        """Before a submit: makes `group` for where the buffers now lie, and raises if one has been freed."""
        for buffer in self._written:
            buffer.note_change()
        handles = [view.buffer.handle for view in self.views]
        if handles == self._handles:
            return
        context = self.kernel.context
        with context.guard(f"binding {self.kernel.path}"):
            ranges = [(buffer.handle, buffer.start + offset, nbytes) for buffer, offset, nbytes in self.views]
            self.group = native.create_bind_group(context, self.kernel.layout, ranges)
        self._handles = handles
