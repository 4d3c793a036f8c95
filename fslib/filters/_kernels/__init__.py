"""HSIC Lasso, and the kernel matrices that it works on."""
