"""Generates the path of a call: C shim -> supple::api -> table of one instruction set -> kernel.

supple::api has C's signatures but throws. supple::kernel takes the typed views instead.
"""

from __future__ import annotations

import re

from headers import Function, Parameter, functions

ALL = functions("lifecycle", "simulation", "derivatives", "utilities", "scene", "render", "shapes")
# These have a header of their own, so that a change to them does not rebuild the engine.
TOOLS = functions("storage", "editing", "support", "resources", "batch", "ui")
UTILITIES = functions("utilities")
# Those of engine/api/algebra.
ALGEBRA = re.compile(
    r"mju_(fill|scl|add|sub|addTo|subFrom|addScl|addToScl|dot|norm|normalize|sum|L1|f2n|n2f"
    r"|mul(Vec)?Mat\w*(Vec|Mat|MatT)|mulMatT?Vec|sqrMatTD|transpose|symmetrize|chol\w+|\w*[Bb]and\w*|boxQP)"
)
# The other utilities cannot fail, and many are so short that a guard would double their time.
FALLIBLE = re.compile(
    r"[Bb]and|QP|Halton|euler2Quat|2dense|print|malloc|free|warningText|writeNumBytes"
)
DISPATCHED = functions("simulation", "derivatives", "shapes") + [
    f for f in UTILITIES if ALGEBRA.fullmatch(f.name)
]
# These need no shim, whose jump would be a tenth of their time: supple::api defines the C function.
BARE = [f for f in UTILITIES if f not in DISPATCHED and not FALLIBLE.search(f.name)]
SLOTS = [f.name for f in DISPATCHED] + [
    "newLanes",
    "newLaneGradients",
    "compileModel",
    "prepareStages",
    "prepareForRealTime",
    "drawScenery",
]
VIEWS = {"mjModel": "Model", "mjData": "Data<double>"}


def _kernel_signature(function: Function) -> str:
    def declare(p: Parameter) -> str:
        kind = f"{'const ' * p.const}{VIEWS[p.type]}&" if p.type in VIEWS else p.full_type
        return f"{kind} {p.name}"

    return ", ".join(map(declare, function.parameters))


def _declarations(listed: list[Function], headers: str) -> str:
    includes = "".join(f"#include <supple/{header}.h>\n" for header in headers.split())
    linkage = {f.name: 'extern "C" MJAPI ' for f in BARE}
    body = "".join(
        f"{linkage.get(f.name, '')}{f.result} {f.name}({f.signature});\n" for f in listed
    )
    return f"#pragma once\n{includes}namespace supple::api {{\n{body}}}\n"


def api_header() -> str:
    headers = "callbacks derivatives lifecycle plugin render scene shapes simulation utilities"
    return _declarations(ALL, headers)


def tools_header() -> str:
    return _declarations(TOOLS, "supple")


def kernel_header() -> str:
    body = "".join(f"{f.result} {f.name}({_kernel_signature(f)});\n" for f in DISPATCHED)
    body += "Lanes* newLanes(const BatchPlan& plan, bool single);\n"
    body += "LaneGradients* newLaneGradients(const BatchPlan& plan, int control_spec,\n"
    body += "    std::span<const ModelField* const> fields);\n"
    body += "void compileModel(Model& m, Data<double>& d);\n"
    body += "void prepareStages(const Model& m, Data<double>& d);\n"
    body += "void prepareForRealTime(const Model& m, Data<double>& d);\n"
    body += "void drawScenery(const camera::Scenery& scenery, const camera::Film& film);\n"
    slots = "".join(f"  decltype(&kernel::{name}) {name};\n" for name in SLOTS)
    return (
        '#pragma once\n#include <supple/shapes.h>\n#include <span>\n#include "engine/data/view.h"\n'
        "namespace supple {\nclass Lanes;\nclass LaneGradients;\n"
        "struct BatchPlan;\nstruct ModelField;\n}\n"
        "namespace supple::camera {\nstruct Scenery;\nstruct Film;\n}\n"
        f"namespace supple::kernel {{\n{body}struct Table {{\n{slots}}};\n}}\n"
    )


def kernel_table() -> str:
    entries = "".join(f"    supple::kernel::{name},\n" for name in SLOTS)
    return (
        '#include "generated/kernel.h"\n'
        f'extern "C" const supple::kernel::Table SUPPLE_KERNEL_TABLE = {{\n{entries}}};\n'
    )


def dispatchers() -> str:
    text = '#include "engine/api/dispatch.h"\n#include "generated/api.h"\nnamespace supple::api {\n'
    for f in DISPATCHED:
        passed = ", ".join(f"view({p.name})" if p.type in VIEWS else p.name for p in f.parameters)
        text += f"{f.result} {f.name}({f.signature}) {{ return kernels().{f.name}({passed}); }}\n"
    return text + "}\n"


def _shim_body(f: Function) -> str:
    call = f"supple::api::{f.name}({f.arguments})"
    if f not in UTILITIES:
        return f"return supple::guard([&] {{ return {call}; }});"
    guarded = f"supple::guardArithmetic([=] {{ return {call}; }})"
    if FALLIBLE.search(f.name):
        return f"return {guarded};"
    # Only the choice of the instruction set can fail, on the first call.
    first = f"[]({f.signature}) __attribute__((cold, noinline)) {{ return {guarded}; }}"
    return (
        "const auto* chosen = supple::chosen_kernels.load(std::memory_order_relaxed); "
        f"return chosen ? chosen->{f.name}({f.arguments}) : {first}({f.arguments});"
    )


def c_shims() -> str:
    headers = [
        "engine/api/dispatch.h",
        "engine/api/guard.h",
        "generated/api.h",
        "generated/tools.h",
    ]
    text = "".join(f'#include "{header}"\n' for header in headers)
    for f in ALL + TOOLS:
        if f not in BARE:
            text += f"{f.result} {f.name}({f.signature}) {{ {_shim_body(f)} }}\n"
    # The linker takes from an archive only what is named.
    return text + "".join(f"[[gnu::used]] static auto* kept_{f.name} = {f.name};\n" for f in BARE)
