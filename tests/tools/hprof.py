"""A strict reader of HPROF 1.0.2: every length must be exact, every id defined, and every object reachable."""
import gzip
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OBJECT = 2
FORMATS = {OBJECT: "Q", 4: "?", 5: "H", 6: "f", 7: "d", 8: "b", 9: "h", 10: "i", 11: "q"}
# What follows the object's id in each kind of root.
ROOTS = {0xff: "", 1: "Q", 2: "Ii", 3: "Ii", 5: "", 7: "", 8: "II"}
LOCAL_ROOT, FRAME_ROOT, THREAD_ROOT = 2, 3, 8


@dataclass
class DumpedClass:
    super: int
    size: int
    statics: dict[str, Any]
    fields: list[tuple[str, int]]


class Dump:
    def __init__(self, path: Path) -> None:
        self.data = path.read_bytes()
        if self.data.startswith(b"\x1f\x8b"):
            self.data = gzip.decompress(self.data)
        self.at = 0
        self.texts: dict[int, str] = {}
        self.names: dict[int, str] = {}
        self.serials: set[int] = set()
        self.frames: dict[int, tuple[str, int]] = {}
        self.traces: dict[int, list[tuple[str, int]]] = {}
        self.stacks: dict[int, list[tuple[str, int]]] = {}
        self.roots: list[tuple[Any, ...]] = []
        self.classes: dict[int, DumpedClass] = {}
        self.types: dict[int, int] = {}
        # An array's elements, or an instance's fields by name.
        self.values: dict[int, Any] = {}
        self.edges: dict[int, list[int]] = {}
        self.read_records()
        self.check_graph()

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(">" + layout, self.data, self.at)
        self.at += struct.calcsize(">" + layout)
        return values

    def read_records(self) -> None:
        assert self.take("19sIQ")[:2] == (b"JAVA PROFILE 1.0.2\0", 8)
        tag = 0
        while tag != 0x2c:
            tag, _, length = self.take("BII")
            end = self.at + length
            if tag == 1:
                key, text = self.take(f"Q{length - 8}s")
                assert key not in self.texts
                self.texts[key] = text.decode()
            elif tag == 2:
                serial, key, trace, name = self.take("IQIQ")
                assert serial not in self.serials and trace in self.traces
                self.serials.add(serial)
                self.names[key] = self.texts[name]
            elif tag == 4:
                key, name, descriptor, source, serial, line = self.take("QQQQIi")
                assert descriptor in self.texts and source in self.texts and serial in self.serials
                self.frames[key] = self.texts[name], line
            elif tag == 5:
                serial, _, depth = self.take("III")
                self.traces[serial] = [self.frames[key] for key in self.take(f"{depth}Q")]
            else:
                assert tag in (0x1c, 0x2c), tag
                while self.at < end:
                    self.read_item()
            assert self.at == end
        assert self.at == len(self.data)

    def read_item(self) -> None:
        tag, key = self.take("BQ")
        if tag in ROOTS:
            rest = self.take(ROOTS[tag])
            if tag == THREAD_ROOT:
                self.stacks[rest[0]] = self.traces[rest[1]]
            if tag == FRAME_ROOT or (tag == LOCAL_ROOT and self.stacks[rest[0]]):
                assert 0 <= rest[1] < len(self.stacks[rest[0]])
            self.roots.append((tag, key, *rest))
            return
        assert key not in self.edges and self.take("I")[0] in self.traces
        if tag == 0x20:
            self.read_class(key)
        elif tag == 0x21:
            self.read_instance(key)
        elif tag == 0x22:
            length, self.types[key] = self.take("IQ")
            assert self.names[self.types[key]][:2] in ("[L", "[[")
            self.values[key] = self.take(f"{length}Q")
            self.edges[key] = [self.types[key], *self.values[key]]
        else:
            assert tag == 0x23, tag
            length, kind = self.take("IB")
            self.values[key] = self.take(f"{length}{FORMATS[kind]}")
            self.edges[key] = []

    def read_class(self, key: int) -> None:
        *edges, size, constants, count = self.take("6QIHH")
        assert constants == 0
        dumped = self.classes[key] = DumpedClass(edges[0], size, {}, [])
        for _ in range(count):
            name, kind = self.take("QB")
            value = dumped.statics[self.texts[name]] = self.take(FORMATS[kind])[0]
            edges += [value] if kind == OBJECT else []
        for _ in range(self.take("H")[0]):
            name, kind = self.take("QB")
            dumped.fields.append((self.texts[name], kind))
        self.edges[key] = edges

    def read_instance(self, key: int) -> None:
        owner, size = self.take("QI")
        assert size == self.classes[owner].size
        self.types[key], self.values[key], self.edges[key] = owner, {}, [owner]
        end = self.at + size
        while owner:
            for name, kind in self.classes[owner].fields:
                value = self.values[key][name] = self.take(FORMATS[kind])[0]
                self.edges[key] += [value] if kind == OBJECT else []
            owner = self.classes[owner].super
        assert self.at == end

    def check_graph(self) -> None:
        assert self.names.keys() == self.classes.keys()
        reached, unvisited = {0}, [root[1] for root in self.roots]
        while unvisited:
            key = unvisited.pop()
            if key not in reached:
                reached.add(key)
                unvisited += self.edges[key]
        stray = self.edges.keys() - reached
        assert not stray, [self.names.get(self.types.get(key, key)) for key in stray][:10]

    def statics(self, name: str) -> dict[str, Any]:
        return next(dumped.statics for key, dumped in self.classes.items() if self.names[key] == name)

    def instances(self, name: str) -> list[int]:
        return [key for key, owner in self.types.items() if self.names[owner] == name]
