"""Conformance for additive models (spec/gam.md)."""

from hingebox_conformance.methods.gam.cases import cases, generate
from hingebox_conformance.methods.gam.question import RULES, Inputs, run, tolerances
from hingebox_conformance.suite import Suite

SUITE = Suite("gam", Inputs, run, tolerances, RULES, cases, generate)
