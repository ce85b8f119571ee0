"""The cffi binding: for each method, a module with a class CKernels(n_threads)."""
