"""Names and messages pass between the shell and the program unchanged."""

import os
import shutil

import pytest

from tests.places import SAMPLE
from tests.program import csv_rows, features, hdbgeo, write_csv


def test_wildcards_in_inputs_and_nowhere_else():
    os.makedirs("logs [old]/may")
    for day in "2", "1", "may/3":
        write_csv(f"logs [old]/{day}.csv", lat=[1], lon=[2], day=[day])
    write_csv("out1.csv", kept=[1])
    hdbgeo("cluster", "logs [old]/**/?.csv", "-o", "out[1].csv")
    assert [row["day"] for row in csv_rows("out[1].csv")] == ["1", "2", "may/3"]
    assert csv_rows("out1.csv") == [{"kept": "1"}]
    assert "no file matches *.gpx" in hdbgeo("cluster", "*.gpx", status=1).stderr


@pytest.mark.parametrize("extension", ["csv", "parquet", "gpkg"])
def test_spaces_and_accents(extension):
    os.mkdir("Łódź 東京")
    source = shutil.copy(SAMPLE / "pickups.csv", "Łódź 東京/arrêts 1.csv")
    output = f"Łódź 東京/café 2.{extension}"
    layers = ["--centroids", output] if extension == "gpkg" else []
    assert f"wrote {output}" in hdbgeo("cluster", source, "-o", output, *layers).stderr
    layer = ["--layer", "labeled"] if layers else []
    assert len(features(hdbgeo("cluster", output, *layer, "-o", "-").stdout)) == 1100
    assert len(os.listdir("Łódź 東京")) == 2


def test_a_usage_error_is_in_utf_8_too():
    assert "'Łé'" in hdbgeo("cluster", "a.csv", "--eps", "Łé", status=2).stderr


def test_the_null_device_takes_any_number_of_outputs():
    done = hdbgeo("cluster", SAMPLE / "pickups.csv", "-o", os.devnull, "--centroids", os.devnull)
    assert "14 clusters" in done.stderr and os.listdir() == []
