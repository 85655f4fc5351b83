PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench pictures fuzz clean
.PRECIOUS: .venv/%.installed

demo: .venv/all.installed
	mkdir -p demo
	cd demo && ../$(BIN)/hdbgeo cluster ../sample_data/pickups.csv --min-pts 4 --eps 5m \
		-o pickups.labeled.geojson --centroids pickups.centroids.geojson --map stops.html --map-points

test: .venv/test.installed
	$(BIN)/pytest -n auto --maxprocesses 4
	HDBGEO_PLAIN_KERNELS=1 $(BIN)/pytest -n auto --maxprocesses 4 tests/core tests/stops

lint: .venv/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# PARTS may also name scale. With --record, the tables go into docs/.
PARTS ?= peers breadth quality registry stops tracks track_speed track_peers
bench: .venv/bench.installed
	$(BIN)/python -m benchmarks $(PARTS)

pictures: .venv/all.installed
	$(BIN)/python docs/draw_pictures.py

fuzz: .venv/fuzz.installed
	$(BIN)/python -m tests.formats.fuzz -max_total_time=300

clean:
	rm -rf .venv demo benchmarks/.data

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
