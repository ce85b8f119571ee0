"""Conformance for MARS (spec/mars.md)."""

from hingebox_conformance.methods.mars.cases import cases, generate
from hingebox_conformance.methods.mars.question import RULES, Inputs, run, tolerances
from hingebox_conformance.suite import Suite

SUITE = Suite("mars", Inputs, run, tolerances, RULES, cases, generate)
