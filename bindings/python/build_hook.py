"""Puts the library, and cffi's reading of its header, into the package."""

import json
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from cffi import FFI
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FRACTION = re.compile(r"^#define (\w+) (-?\d+\.\d+)$", re.MULTILINE)


def build_library(root: Path) -> Path:
    if shutil.which("cargo") is None:
        raise RuntimeError("building sepset needs Rust: see https://rustup.rs")
    command = ["cargo", "build", "--release", "--locked", "--lib", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, subprocess.check_output(command, cwd=root).splitlines())
    files = (name for m in messages if m.get("target", {}).get("name") == "sepset" for name in m.get("filenames", ()))
    return next(Path(name) for name in files if name.endswith((".so", ".dylib", ".dll")))


def write_declarations(header: str, library: str, path: Path) -> None:
    """cffi has no preprocessor and takes only whole constants, so the others become Python's."""
    text = re.sub(r"#ifdef __cplusplus.*?#endif[^\n]*", "", header, flags=re.DOTALL)
    text = re.sub(r"^#(ifndef|endif|include|define SEPSET_H$).*", "", FRACTION.sub("", text), flags=re.MULTILINE)
    ffi = FFI()
    ffi.cdef(text)
    ffi.set_source(path.stem, None)
    ffi.emit_python_code(str(path))
    with path.open("a", encoding="utf-8") as module:
        module.write(f"LIBRARY = {library!r}\n")
        module.writelines(f"{name} = {value}\n" for name, value in FRACTION.findall(header))


class BuildHook(BuildHookInterface):  # type: ignore[misc, type-arg, unused-ignore]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        package = root / "bindings/python/src/sepset"
        built = build_library(root)
        library, declarations = package / built.name, package / "_declarations.py"
        # Writing over a library that is loaded would crash the program that has it.
        library.unlink(missing_ok=True)
        shutil.copy(built, library)
        write_declarations((root / "include/sepset.h").read_text(encoding="utf-8"), built.name, declarations)
        build_data["artifacts"] += [f"/{path.relative_to(root).as_posix()}" for path in (library, declarations)]
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
