"""Numerical estimation of mixed models: REML and ML, and the Laplace approximation for counts and yes/no responses."""
