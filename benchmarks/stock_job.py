"""The fastest whole job from stock parts: CSV in, labeled points and centroids out."""

import sys

if __name__ == "__main__":  # pandas is not needed, and would only slow this job's start
    from hdbgeo.cli.process import WithoutPandas

    sys.meta_path.insert(0, WithoutPandas())

import hdbscan_rs
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyogrio


def to_plane(lat, lon):
    squeeze = np.cos(np.radians(np.median(lat)))
    return np.column_stack([(lon - lon.mean()) * squeeze, lat - lat.mean()]) * 111_195.08


def peer_labels(plane):
    model = hdbscan_rs.HDBSCAN(min_cluster_size=4, min_samples=4, cluster_selection_epsilon=5.0)
    return model.fit_predict(plane), model.probabilities_, model.outlier_scores_


def write(table, lat, lon, path):
    points = np.empty(len(lat), "u1,<u4,<f8,<f8")
    points["f0"], points["f1"], points["f2"], points["f3"] = 1, 1, lon, lat
    wkb = pa.Array.from_buffers(pa.binary(21), len(lat), [None, pa.py_buffer(points.tobytes())])
    table = table.append_column("geometry", wkb.cast(pa.binary()))
    pyogrio.write_arrow(
        table, path, geometry_name="geometry", geometry_type="Point", crs="EPSG:4326"
    )


def main(path):
    table = pyarrow.csv.read_csv(path)
    lat, lon = table["lat"].to_numpy(), table["lon"].to_numpy()
    results = peer_labels(to_plane(lat, lon))
    for name, values in zip(("cluster", "probability", "outlier_score"), results, strict=True):
        table = table.append_column(name, pa.array(values))
    write(table, lat, lon, "labeled.geojson")
    count, lat, lon = (np.bincount(results[0] + 1, values)[1:] for values in (None, lat, lon))
    write(
        pa.table({"cluster": np.arange(len(count)), "count": count}),
        lat / count,
        lon / count,
        "centroids.geojson",
    )


if __name__ == "__main__":
    main(sys.argv[1])
