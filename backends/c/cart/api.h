/* CART (spec/cart.md). */
