"""What a library's files say and a loaded library has forgotten: the names of curves, and expressions."""

from collections import defaultdict

from brainhost.expressions.allowance import Allowance
from brainhost.library import reading
from brainhost.library.checked import Library
from brainhost.library.curves import read_curve
from brainhost.library.definitions import Curve
from brainhost.library.diagnostics import Diagnostics
from brainhost.library.document import DocumentReader
from brainhost.library.nodes import Map, Node, Scalar, Seq


class Written:
    def __init__(self, library: Library) -> None:
        diagnostics = Diagnostics()
        reader = DocumentReader(diagnostics, Allowance(library.limits))
        self.curves: dict[str, Curve] = {}
        self._inputs: defaultdict[str, set[str]] = defaultdict(set)
        self._texts: defaultdict[tuple[str | None, ...], set[str]] = defaultdict(set)
        for root in (root for source in library.sources for root in reader.read(source)):
            if section := reading.entries(root, "sections").get("curves"):
                for name, entry in reading.entries(section.value, "curves").items():
                    self.curves[name] = read_curve(entry.value, diagnostics)
            self._note_inputs(root, None)
            self._note_texts(root, None, ())

    def input_of(self, consideration: str) -> str | None:
        """None if considerations of that name differ in their input."""
        texts = self._inputs[consideration]
        return next(iter(texts)) if len(texts) == 1 else None

    def text_at(self, brain: str, *keys: str) -> str | None:
        """What stands under two or three keys in a brain, tree or set. None if there are several texts."""
        texts = self._texts[brain, *keys] | self._texts[None, *keys]
        return next(iter(texts)) if len(texts) == 1 else None

    def _note_texts(self, node: Node, brain: str | None, keys: tuple[str, ...]) -> None:
        if isinstance(node, Scalar):
            for count in (2, 3):
                self._texts[brain, *keys[-count:]].add(" ".join(node.text.split()))
        elif isinstance(node, Seq):
            for item in node.items:
                self._note_texts(item, brain, (*keys, ""))
        else:
            for name, entry in node.entries.items():
                self._note_texts(entry.value, name if keys == ("brains",) else brain, (*keys, name))

    def _note_inputs(self, node: Node, key: str | None) -> None:
        if isinstance(node, Seq):
            for item in node.items:
                self._note_inputs(item, None)
        elif isinstance(node, Map):
            scalars = {
                k: entry.value.text for k, entry in node.entries.items() if isinstance(entry.value, Scalar)
            }
            if "input" in scalars:
                text = " ".join(scalars["input"].split())
                self._inputs[scalars.get("name") or key or text].add(text)
            for name, entry in node.entries.items():
                self._note_inputs(entry.value, name)
