"""Writes the sources derived from the public headers: generate.py OUTPUT_FOLDER."""

import sys
from pathlib import Path

import shims
import tables
import xmacros
from headers import NOTICE

OUTPUTS = {
    "field_tables.cc": tables.field_tables,
    "views.h": tables.views,
    "parameters.h": tables.parameters,
    "owned_members.h": tables.owned_members,
    "api.h": shims.api_header,
    "tools.h": shims.tools_header,
    "kernel.h": shims.kernel_header,
    "kernel_table.cc": shims.kernel_table,
    "dispatchers.cc": shims.dispatchers,
    "c_shims.cc": shims.c_shims,
    "compat/mujoco/mjxmacro.h": xmacros.header,
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name, generate in OUTPUTS.items():
        path, text = folder / name, NOTICE + generate()
        path.parent.mkdir(parents=True, exist_ok=True)
        # Rewriting an unchanged file would rebuild all that includes it.
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
