"""`python -m spinsweep` is the command line."""

from spinsweep.cli import main

if __name__ == "__main__":
    main()
