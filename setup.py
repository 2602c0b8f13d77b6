"""Installs the top-level layer folders, and every folder in them, under `littletown.`."""

from setuptools import find_packages, setup

LAYERS = ["events", "aggregate", "projections", "services", "cli"]

setup(
    package_dir={f"littletown.{layer}": layer for layer in LAYERS},
    packages=[
        f"littletown.{package}"
        for package in find_packages(include=[*LAYERS, *(f"{layer}.*" for layer in LAYERS)])
    ],
)
