"""Random mutations of bytes, text, decoded structures and zip archives."""

import io
import re
import zipfile

BOUNDARY_INTEGERS = [0, 1, -1, 2, 55, 56, 127, 128, 255, 256, 257, 3599, 3600]
BOUNDARY_INTEGERS += [10**4, -(10**4), 10**6]
BOUNDARY_INTEGERS += [2**31 - 1, -(2**31), 2**31, 2**32, 2**63 - 1, -(2**63), 2**64 - 1]
NON_INTEGER_VALUES = [None, True, "", "x" * 5000, b"", b"\xff" * 40]
NON_INTEGER_VALUES += [1.5, float("nan"), float("inf"), [], {}]
SPECIAL_TOKENS = [b"", b'"', b"'", b",", b";", b"\n", b"\r", b"\0", b"\xff\xfe", b"nan", b"1e999"]
SPECIAL_TOKENS += [b"../", b"[" * 2000, b"9" * 5000, b"\x1b[2J", b"=", b"true"]
SPECIAL_TOKENS += [b"\\ud800", b"\\u0000", b"/", b"~"]


def mutate_bytes(rng, input_bytes):
    """Return `input_bytes` with some bytes overwritten, deleted, repeated or inserted."""
    input_bytes = bytearray(input_bytes)
    for _ in range(rng.choice([1, 1, 2, 8])):
        offset, integer = rng.randrange(len(input_bytes) + 1), rng.choice(BOUNDARY_INTEGERS) % 2**32
        match rng.randrange(6):
            case 0:
                input_bytes[offset : offset + 1] = rng.randbytes(1)
            case 1 | 2:
                aligned_offset, byte_order = offset & ~3, rng.choice(["little", "big"])
                input_bytes[aligned_offset : aligned_offset + 4] = integer.to_bytes(4, byte_order)
            case 3:
                del input_bytes[offset : offset + rng.choice([1, 4, 100, len(input_bytes)])]
            case 4:
                chunk = input_bytes[offset : offset + rng.choice([4, 32, 500])]
                input_bytes[offset:offset] = chunk * rng.choice([1, 300])
            case 5:
                input_bytes[offset:offset] = rng.choice(SPECIAL_TOKENS)
    return bytes(input_bytes)


def mutate_text(rng, input_bytes):
    """Return the encoded text `input_bytes` with some of its tokens replaced."""
    if rng.random() < 0.2:
        return mutate_bytes(rng, input_bytes)
    tokens = re.split(rb"([\w.-]+)", input_bytes)
    for _ in range(rng.choice([1, 1, 3])):
        integer_token = b"%d" % rng.choice(BOUNDARY_INTEGERS)
        replacements = [integer_token, rng.choice(SPECIAL_TOKENS), rng.choice(tokens)]
        tokens[rng.randrange(len(tokens))] = rng.choice(replacements)
    return b"".join(tokens)


def mutate_structure(rng, structure):
    """Return the decoded msgpack or JSON `structure` with one leaf or subtree changed."""
    if isinstance(structure, dict | list) and structure and rng.random() < 0.93:
        structure = structure.copy()
        key = (
            rng.choice(list(structure))
            if isinstance(structure, dict)
            else rng.randrange(len(structure))
        )
        if rng.random() < 0.05:
            del structure[key]
        else:
            structure[key] = mutate_structure(rng, structure[key])
        return structure
    if isinstance(structure, bytes | str) and rng.random() < 0.9:
        if isinstance(structure, bytes):
            return mutate_bytes(rng, structure)
        return mutate_text(rng, structure.encode()).decode(errors="replace")
    return rng.choice(BOUNDARY_INTEGERS if rng.random() < 0.7 else NON_INTEGER_VALUES)


def mutate_archive(rng, input_bytes):
    """Return the zip `input_bytes` with one member mutated, or else mutated as raw bytes."""
    if rng.random() < 0.3:
        return mutate_bytes(rng, input_bytes)
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(input_bytes)) as source, zipfile.ZipFile(buffer, "w") as target:
        mutated_name = rng.choice(source.namelist())
        for name in source.namelist():
            contents = source.read(name)
            if name == mutated_name:
                prefix_length = rng.choice([128, 1000, len(contents)])
                prefix = rng.choice([mutate_text, mutate_bytes])(rng, contents[:prefix_length])
                contents = prefix + contents[prefix_length:]
            target.writestr(name, contents)
    return buffer.getvalue()
