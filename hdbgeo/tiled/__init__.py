"""The same result from many machines.

With a ceiling R no edge is longer than R, and no core distance that matters looks farther. So a
tile with a halo of 2R knows every edge of its own sites exactly. An edge between halo sites may
come out too heavy, never too light, so the union of the tiles' forests holds a true one.

Each piece of the input is a part of the log, as in `log/parts.py`. Tasks pass rows, positions,
edges and answers through files in a scratch folder, and can be run again if their worker dies.
"""
