"""Stops that are known beforehand, from an official list or a registry, guide what a log shows."""
