"""Compares where a passage is said to be with where a picture of its page has ink."""


def extent(boxes):
    """The left, top, right and bottom of them all."""
    lefts, tops, rights, bottoms = zip(
        *((b.left, b.top, b.right, b.bottom) for b in boxes), strict=True
    )
    return min(lefts), min(tops), max(rights), max(bottoms)


def ink(picture):
    """Likewise of the dark pixels, as shares of the picture."""
    edges = picture.convert("L").point(lambda shade: 255 * (shade < 200)).getbbox()
    return tuple(edge / size for edge, size in zip(edges, 2 * picture.size, strict=True))
