"""Odd values, and ways to damage bytes, text and nested data."""

import copy

NUMBERS = [
    *(0, 1, -1, 2, 7, 100, 255, 10_000, 2**31, 2**53 + 1, 2**63, -(2**63) - 1, 10**30, 10**400),
    *(0.5, -0.0, 0.999999999999, 1.0, 1e-9, 5e-324, 1e15, 1e308, -1e308),
]
TEXTS = [
    *("", " ", "\0", "a\0b", "\ud800", "x\udfff", "\ufeff", "\uffff", "\u202e", "\u2028", "\x85"),
    *("\r\n", "\t", "\x1b[2J", "é", "İ", "ß", "ﷺ", "👩‍🔬", "²", "٣", "１２", "①", "e\u0301" * 40),
    *("NaN", "inf", "-inf", "1e999", "1e-999", "1e999999999", "1_0", "0x10", "1,234", "50%", "NA"),
    *("null", "true", "A", "B", "all", "condition", "participant", "trial", "by", "__class__"),
    *("{", "{}", "{0}", "{answer.x}", "%s", "%", "%00", "\\", "\\1", "'", '"', "`", "|", ",", ";"),
    *("(a+)+$", "[", "(?P<", "*", "../..", "/", ".", "=1+1", "{{ 7|add:7 }}", "' OR ''='"),
    *("<script>x</script>", "[x](javascript:x)", "![x](data:text/html,x)", "http://[", "//"),
    *("9" * 20, "9" * 5000, "x" * 201, "x" * 300, "2024-02-30", "[[1]]", '{"A": 1}'),
]
# Repeated, these show a pattern or a parser that takes quadratic time or worse.
UNITS = [*"a0 \n\t\"'`[]{}(<>*_-.,:#%\\é", "\\'", "1,", "[a](", "> ", "- ", "*a ", "a=", "a/"]


def odd_text(rng):
    if rng.random() < 0.06:
        lead = rng.choice(["", "", "[", "```", "http://", "A"])
        return lead + rng.choice(UNITS) * rng.choice([1000, 60_000]) + rng.choice(["", "!"])
    return rng.choice(TEXTS) if rng.random() < 0.75 else str(rng.choice(NUMBERS))


def odd_value(rng):
    match rng.randrange(8):
        case 0:
            return rng.choice([None, True, False, [], {}, [None], [[]], {"": {}}])
        case 1:
            value = odd_text(rng)
            for _ in range(rng.choice([1, 2, 25, 150, 195])):
                value = [value] if rng.random() < 0.5 else {"a": value}
            return value
        case 2 | 3 | 4:
            return rng.choice(NUMBERS)
    return odd_text(rng)


def similar(rng, value):
    """Of the same type, which gets past the first checks."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return rng.choice([*NUMBERS, value + 1, value - 1, -value])
    if isinstance(value, str):
        return rng.choice(["", value]) + odd_text(rng)
    return value * rng.choice([0, 2, 30]) if isinstance(value, list) else odd_value(rng)


def places(data):
    """Each container in the data, with each of its keys."""
    if isinstance(data, dict | list):
        for key in list(data) if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from places(data[key])


def mutated_data(rng, data):
    """A copy with one value replaced, removed, renamed, added or moved."""
    root = [copy.deepcopy(data)]
    found = list(places(root))
    holder, key = rng.choice(found[1:] or found)
    match rng.randrange(10):
        case 0 if holder is not root:
            del holder[key]
        case 1 if isinstance(holder, dict):
            holder[odd_text(rng)] = holder.pop(key) if rng.random() < 0.5 else odd_value(rng)
        case 2:
            other, other_key = rng.choice(found)
            holder[key] = copy.deepcopy(other[other_key])
        case 3 | 4:
            holder[key] = odd_value(rng)
        case _:
            holder[key] = similar(rng, holder[key])
    return root[0]


def as_bytes(text):
    return text.encode(errors="surrogatepass")


def mutated_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 6])):
        at, span = rng.randint(0, len(data)), rng.choice([1, 4, 40])
        match rng.randrange(8):
            case 0:
                del data[at : at + span]
            case 1:
                del data[at:]
            case 2:
                data[at:at] = data[at : at + span] * rng.choice([1, 50])
            case 3:
                data[at : at + 4] = rng.choice(
                    [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f"]
                )
            case 4 | 5:
                data[at:at] = as_bytes(odd_text(rng))
            case _:
                data[at : at + 1] = rng.randbytes(1)
    return bytes(data)


def mutated_lines(rng, text):
    lines = text.split("\n")
    at = rng.randrange(len(lines))
    match rng.randrange(5):
        case 0:
            del lines[at]
        case 1:
            lines.insert(rng.randrange(len(lines)), lines[at])
        case 2:
            lines[at] = rng.choice([" ", "\t", "- ", "? ", "&a ", "*a ", "#"]) + lines[at]
        case 3:
            lines[at] = lines[at].lstrip()
        case 4:
            lines[at] += odd_text(rng)
    return "\n".join(lines)


def reencoded(rng, text):
    encoding = rng.choice(["utf-16", "utf-16-be", "utf-32", "utf-8-sig", "cp1252", "cp932"])
    return text.encode(encoding, errors="replace")
