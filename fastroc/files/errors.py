"""The error for a file that cannot be read as asked."""


class FileError(ValueError):
    """Says where the fault is and how to mend it, naming options as the command line does."""
