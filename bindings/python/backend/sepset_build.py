"""maturin's build backend, except that a wheel for glibc gets its manylinux tag, without which PyPI refuses it."""

import platform
from typing import Any

import maturin
from maturin import (
    build_editable,
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    arguments = maturin.get_maturin_pep517_args(config_settings)
    if platform.libc_ver()[0] == "glibc" and not any(
        a.startswith(("--compatibility", "--manylinux")) for a in arguments
    ):
        # Without a value, the option takes the oldest tag that the library's symbols allow.
        arguments = [*arguments, "--compatibility"]
    settings = (config_settings or {}) | {"maturin.build-args": arguments}
    return str(maturin.build_wheel(wheel_directory, settings, metadata_directory))
