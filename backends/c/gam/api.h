/* GAM (spec/gam.md). */
