"""One file for each kind of spin."""
