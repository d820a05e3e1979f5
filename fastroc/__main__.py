"""`python -m fastroc` runs the command line."""

from fastroc.cli import main

if __name__ == "__main__":
    main()
