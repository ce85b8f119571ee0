"""Conformance for imputation (spec/impute.md)."""

from hingebox_conformance.methods.impute.cases import cases, generate
from hingebox_conformance.methods.impute.question import RULES, Inputs, run, tolerances
from hingebox_conformance.suite import Suite

SUITE = Suite("impute", Inputs, run, tolerances, RULES, cases, generate)
