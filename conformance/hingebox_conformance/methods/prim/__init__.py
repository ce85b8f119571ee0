"""Conformance for PRIM (spec/prim.md)."""

from hingebox_conformance.methods.prim.cases import cases
from hingebox_conformance.methods.prim.generator import generate
from hingebox_conformance.methods.prim.question import RULES, Inputs, run, tolerances
from hingebox_conformance.suite import Suite

SUITE = Suite("prim", Inputs, run, tolerances, RULES, cases, generate)
