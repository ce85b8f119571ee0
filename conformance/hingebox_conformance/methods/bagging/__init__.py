"""Conformance for bagging and the garrote (spec/bagging.md)."""

from hingebox_conformance.methods.bagging.cases import cases, generate
from hingebox_conformance.methods.bagging.question import RULES, Inputs, run, tolerances
from hingebox_conformance.suite import Suite

SUITE = Suite("bagging", Inputs, run, tolerances, RULES, cases, generate, runs_on="mars")
