/* PRIM (spec/prim.md). */
