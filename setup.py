"""Build amr_gs_allen together with the patched AllenNLP that it stands on (upstream/README.md)."""

import runpy
from pathlib import Path

from setuptools import find_namespace_packages, find_packages, setup

UPSTREAM = "upstream/build/src"

runpy.run_path("upstream/assemble.py")["assemble"](Path(UPSTREAM))

setup(
    packages=find_namespace_packages(include=["amr_gs_allen*"]) + find_packages(UPSTREAM),
    package_dir={
        "amr_gs_allen": "amr_gs_allen",
        "allennlp": f"{UPSTREAM}/allennlp",
        "allennlp_models": f"{UPSTREAM}/allennlp_models",
    },
)
