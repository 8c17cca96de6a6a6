"""The arithmetic that both engines share, bit for bit."""
