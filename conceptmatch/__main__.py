"""`python -m conceptmatch`."""

from conceptmatch.cli import main

if __name__ == "__main__":
    main()
