"""Builds SVG. Text goes in only as the text of elements, so it stays text whatever it holds."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rich.cells import cell_len, set_cell_size

from brainhost.library.diagnostics import printable

_SIZES = {"title": 22, "heading": 15, "name": 14, "note": 11}
_LETTER_WIDTH = {"title": 0.66, "heading": 0.66, "name": 0.66, "note": 0.55}  # of the size, in a wide font
_LIGHT = {"page": "#f4f5f7", "card": "#ffffff", "rule": "#dfe2e8", "ink": "#1c2230", "faint": "#5d6678"}
_DARK = {"page": "#12151c", "card": "#1c212b", "rule": "#333a48", "ink": "#e8ebf1", "faint": "#9aa4b6"}


def _colours(page: str, card: str, rule: str, ink: str, faint: str, accent: str) -> str:
    # Plain rules, as renderers outside browsers know no CSS variables.
    return (
        f".page{{fill:{page}}} .card{{fill:{card};stroke:{rule}}} .rule{{stroke:{rule}}} "
        f"text{{fill:{ink}}} .note{{fill:{faint}}} .line{{stroke:{accent}}} .area,.dot{{fill:{accent}}}"
    )


_STYLE = "\n".join(
    [
        "text{font-family:system-ui,'Segoe UI','DejaVu Sans',sans-serif}",
        *(f".{style}{{font-size:{size}px}}" for style, size in _SIZES.items()),
        ".title,.heading,.name{font-weight:600} .area{opacity:.14}",
        ".line{fill:none;stroke-width:2.25;stroke-linejoin:round;stroke-linecap:round}",
        _colours(**_LIGHT, accent="#2563eb"),
        f"@media (prefers-color-scheme:dark){{{_colours(**_DARK, accent='#6ea8ff')}}}",
    ]
)


def number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def add(parent: Element, tag: str, style: str = "", **attributes: float | str) -> Element:
    """`style` is a class of the style sheet. In an attribute's name, _ stands for -."""
    written = {
        name.replace("_", "-"): value if isinstance(value, str) else number(value)
        for name, value in attributes.items()
    }
    return ElementTree.SubElement(parent, tag, {"class": style, **written} if style else written)


def group(parent: Element, x: float, y: float) -> Element:
    return add(parent, "g", transform=f"translate({number(x)} {number(y)})")


def tooltip(parent: Element, *lines: str) -> None:
    add(parent, "title").text = "\n".join(map(printable, lines))


def text(
    parent: Element, words: str, style: str, x: float, y: float, *, width: float, anchor: str = "start"
) -> None:
    """Cut short with an ellipsis where it would be wider than `width`."""
    words, room = printable(words), int(width / (_SIZES[style] * _LETTER_WIDTH[style]))
    if cell_len(words) > room:
        words = set_cell_size(words, room - 1).rstrip() + "…"
    add(parent, "text", style, x=x, y=y, text_anchor=anchor).text = words


def document(content: Element, title: str, width: float, height: float) -> bytes:
    """It brings its own background, so that it reads on a page of any colour."""
    size = {"width": number(width), "height": number(height)}
    root = Element("svg", size, xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {' '.join(size.values())}")
    tooltip(root, title)
    add(root, "style").text = _STYLE
    add(root, "rect", "page", width=width, height=height, rx=12)
    root.append(content)
    ElementTree.indent(root)
    written: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return written + b"\n"
