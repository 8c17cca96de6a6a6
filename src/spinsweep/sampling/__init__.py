"""Markov chains: the GPU and NumPy engines, and the jobs that they run."""
