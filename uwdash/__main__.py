"""`python -m uwdash`, for where the `uwdash` command is not on the path."""

from uwdash.cli import main

if __name__ == "__main__":
    main()
