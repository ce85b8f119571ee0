"""Adds the C backend to the build; everything else is in pyproject.toml."""

from setuptools import setup

setup(
    cffi_modules=["backends/build_kernels.py:builder"],
    options={"bdist_wheel": {"py_limited_api": "cp315"}},
)
