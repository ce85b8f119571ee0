"""Conformance for hierarchical mixtures of experts (spec/hme.md)."""

from hingebox_conformance.methods.hme.cases import cases, generate
from hingebox_conformance.methods.hme.question import RULES, Inputs, run, tolerances
from hingebox_conformance.suite import Suite

SUITE = Suite("hme", Inputs, run, tolerances, RULES, cases, generate)
