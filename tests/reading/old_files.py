"""The least that makes a file of Office 97, as Microsoft's specifications lay it out."""

from struct import pack, pack_into

_SECTOR, _END, _FREE = 512, 0xFFFFFFFE, 0xFFFFFFFF


def compound(streams):
    """At most three streams, of about 60 kB in all."""
    links, entries, body = [0xFFFFFFFD, _END], [], b""
    for number, (name, data) in enumerate(sorted(streams.items(), key=lambda s: len(s[0])), 1):
        data = data.ljust(max(4096, -(-len(data) // _SECTOR) * _SECTOR), b"\0")
        following = number + 1 if number < len(streams) else _FREE
        entries.append(_entry(name, 2, following, _FREE, len(links), len(data)))
        links += [*range(len(links) + 1, len(links) + len(data) // _SECTOR), _END]
        body += data
    head = bytes.fromhex("d0cf11e0a1b11ae1") + pack("<16x5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    head += pack("<10I", 0, 1, 1, 0, 4096, _END, 0, _END, 0, 0)
    directory = b"".join([_entry("Root Entry", 5, _FREE, 1, _END, 0), *entries])
    table = pack(f"<{len(links)}I", *links).ljust(_SECTOR, b"\xff")
    return head.ljust(_SECTOR, b"\xff") + table + directory.ljust(_SECTOR, b"\0") + body


def _entry(name, kind, right, child, start, size):
    wide = name.encode("utf-16-le")
    return pack("<64sHBB3I36xIQ", wide, len(wide) + 2, kind, 1, _FREE, right, child, start, size)


def doc(text, data=b""):
    """`data` is what a form's field keeps beside the text."""
    main = bytearray(1024) + text.encode("utf-16-le")
    styles = pack("<3H", 4, 0, 10)
    pieces = pack("<BI2IHIH", 2, 16, 0, len(text), 0, 1024, 0)
    pack_into("<2H", main, 0, 0xA5EC, 0xC1)
    pack_into("<i", main, 76, len(text))
    pack_into("<2I", main, 154 + 8 * 1, 0, len(styles))
    pack_into("<2I", main, 154 + 8 * 33, len(styles), len(pieces))
    return compound({"WordDocument": bytes(main), "0Table": styles + pieces, "Data": data})


def drop_down(choices, chosen):
    """The `data` of a drop-down list."""
    texts = b"".join(pack("<H", len(choice)) + choice.encode("utf-16-le") for choice in choices)
    field = pack("<IHHH", 0xFFFFFFFF, 2 | chosen << 2, 0, 0) + bytes(4 + 2 + 4 * 5)
    field += pack("<3H", 0xFFFF, len(choices), 0) + texts
    return pack("<IH62x", 68 + len(field), 68) + field


def record(kind, *body, instance=0):
    """A record of PowerPoint. It holds others if they are given as a list."""
    holds = bool(body) and isinstance(body[0], list)
    data = b"".join(body[0] if holds else body)
    return pack("<HHI", instance << 4 | 15 * holds, kind, len(data)) + data


def ppt(shapes, outline=(), additions=()):
    """One slide, whose id is 256."""
    slide = record(1006, [record(1007, bytes(24)), *shapes])
    listing = record(4080, [record(1011, pack("<I8xI4x", 2, 256)), *outline])
    document = record(1000, [listing, record(5003, *additions)])
    directory = record(6002, pack("<3I", 2 << 20 | 1, 0, len(document)))
    objects = document + slide
    edit = record(4085, pack("<8x3I", 0, len(objects), 1))
    user = pack("<12xII", 0, len(objects + directory))
    return compound({"Current User": user, "PowerPoint Document": objects + directory + edit})


def biff(kind, body=b""):
    return pack("<HH", kind, len(body)) + body


def xls(sheets):
    """Each sheet is a name, how hidden it is (0 to 2), and its records.

    The style of a cell is its indent, from 0 to 3, plus 4 if it is bold.
    """

    def begin(kind):
        return biff(0x809, pack("<4H8x", 0x600, kind, 1, 1997))

    head = begin(5) + biff(0x42, pack("<H", 1200))
    for weight in (400, 700):
        head += biff(0x31, pack("<5H4xBB5s", 200, 0, 0x7FFF, weight, 0, 5, 0, b"Arial"))
    for style in range(8):
        head += biff(0xE0, pack("<3H2xB11x", style // 4, 0, 0xFFF4, style % 4))
    start = len(head) + sum(12 + len(name) for name, _, _ in sheets) + 4
    bodies = b""
    for name, hidden, records in sheets:
        about = pack("<I4B", start + len(bodies), hidden, 0, len(name), 0)
        head += biff(0x85, about + name.encode())
        bodies += begin(0x10) + b"".join(records) + biff(0xA)
    return compound({"Workbook": head + biff(0xA) + bodies})


def xls_cell(row, column, value, style=0):
    if isinstance(value, str):
        return biff(
            0x204, pack("<4HB", row, column, style, len(value), 1) + value.encode("utf-16-le")
        )
    return biff(0x203, pack("<3Hd", row, column, style, value))


def xls_text_box(text):
    shape = biff(0x5D, pack("<5H12x4x", 0x15, 18, 6, 1, 0))
    about = biff(0x1B6, pack("<10x2H4x", len(text), 16))
    runs = biff(0x3C, pack("<H6xH6x", 0, len(text)))
    return shape + about + biff(0x3C, b"\1" + text.encode("utf-16-le")) + runs
