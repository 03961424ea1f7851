#!/usr/bin/env python3
"""Tests of the drawing in bench/chart.py."""
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from bench.chart import BARS_WIDTH, Bar, Series, draw  # noqa: E402

SVG = "{http://www.w3.org/2000/svg}"


class ChartTest(unittest.TestCase):
    def setUp(self) -> None:
        self.picture = ElementTree.fromstring(draw("Time & <more>", [
            Series("Old", "grey", {"a<b": Bar(1200, 1), "c": Bar(40, 1)}),
            Series('"New" & quick', "blue", {"a<b": Bar(2400, 2), "c": Bar(5, 0.125)}),
        ]))
        self.words = [element.text for element in self.picture.iter(f"{SVG}text")]

    def lengths(self, colour: str) -> list[float]:
        boxes = [box for box in self.picture.iter(f"{SVG}rect") if box.get("fill") == colour]
        return [float(box.attrib["width"]) / BARS_WIDTH for box in boxes[1:]]  # The first is the legend's.

    def test_names_come_through_as_text(self) -> None:
        self.assertLessEqual({"Time & <more>", '"New" & quick', "a<b"}, set(self.words))

    def test_bars_share_one_scale_that_fits_the_longest(self) -> None:
        self.assertEqual(self.lengths("grey"), [0.5, 0.5, 0.5])
        self.assertEqual(self.lengths("blue"), [0.25, 1, 0.0625])

    def test_labels_give_times_shares_and_means(self) -> None:
        self.assertLessEqual({"1,200 ms", "2.00x", "1.00x", "0.50x"}, set(self.words))


if __name__ == "__main__":
    unittest.main()
