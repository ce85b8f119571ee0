"""The definition of every hingebox algorithm, in NumPy. spec/ says the same in words."""
