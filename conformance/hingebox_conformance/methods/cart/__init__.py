"""Conformance for CART (spec/cart.md)."""

from hingebox_conformance.methods.cart.cases import cases, generate
from hingebox_conformance.methods.cart.question import RULES, Inputs, run, tolerances
from hingebox_conformance.suite import Suite

SUITE = Suite("cart", Inputs, run, tolerances, RULES, cases, generate)
