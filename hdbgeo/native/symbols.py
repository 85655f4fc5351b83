"""Which symbols object code wants from outside. LLVM leaves a missing one null, without a word."""

import struct
from collections.abc import Iterator

_ELF_SYMBOLS, _ELF_GLOBAL = 2, 1
_MACH_O_SYMBOLS, _MACH_O_UNDEFINED = 2, 1
_MADE_BY_THE_LINKER = {"_GLOBAL_OFFSET_TABLE_", ".TOC."}


def wanted_symbols(code: bytes) -> set[str]:
    """By their names in C. The code is 64-bit: Mach-O on macOS, else ELF, even on Windows."""
    names = _in_elf(code) if code.startswith(b"\x7fELF") else _in_mach_o(code)
    return set(names) - _MADE_BY_THE_LINKER


def _in_elf(code: bytes) -> Iterator[str]:
    start, size, count = struct.unpack_from("=40xQ10xHH", code)
    sections = [struct.unpack_from("=4xI16xQQI", code, start + n * size) for n in range(count)]
    for kind, offset, length, names_section in sections:
        if kind == _ELF_SYMBOLS:
            for name, info, home in struct.iter_unpack("=IBxH16x", code[offset : offset + length]):
                if info >> 4 == _ELF_GLOBAL and not home:
                    yield _name(code, sections[names_section][1] + name)


def _in_mach_o(code: bytes) -> Iterator[str]:
    (commands,), at = struct.unpack_from("=16xI", code), 32
    for _ in range(commands):
        kind, size = struct.unpack_from("=II", code, at)
        if kind == _MACH_O_SYMBOLS:
            offset, count, names = struct.unpack_from("=8xIII", code, at)
            for name, sort in struct.iter_unpack("=IB11x", code[offset : offset + 16 * count]):
                if sort == _MACH_O_UNDEFINED:
                    yield _name(code, names + name).removeprefix("_")
        at += size


def _name(code: bytes, start: int) -> str:
    return code[start : code.index(b"\0", start)].decode()
