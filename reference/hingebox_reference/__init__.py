"""The definition of every hingebox algorithm, in NumPy. The pages in spec/ say the same in words."""
