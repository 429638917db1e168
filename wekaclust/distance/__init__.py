"""Distance functions: the schemes, the space that they learn from data, and the kernels that measure in it."""
