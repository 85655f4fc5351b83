"""Runs Python kernels as machine code, on threads. Knows nothing of clustering or files."""
