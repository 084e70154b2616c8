"""The errors that dotsrs raises. Each message names the input and the cause."""


class DotsrsError(Exception):
    """The base of every error that dotsrs raises."""


class ArgumentError(DotsrsError, ValueError):
    """A setting or an array that the call cannot take."""


class VideoError(DotsrsError):
    """A video that cannot be read."""


class DamagedVideoError(VideoError):
    """A video that could be read only in part. It is raised after every readable frame was given."""


class StoredFileError(DotsrsError):
    """A model or an index that is missing, damaged, foreign, too large or from a newer release."""


class DatasetError(ArgumentError):
    """A label table or a folder of labelled clips that is missing, incomplete or ambiguous."""


class ClusterError(DotsrsError):
    """A cluster that cannot be reached, or that lost the work."""


def describe(error: DotsrsError | OSError) -> str:
    """An error as one line for a user."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def is_out_of_memory(error: Exception) -> bool:
    """Python, OpenCV and the start of a thread each have their own way to say so."""
    signs = ("Insufficient memory", "std::bad_alloc", "can't start new thread")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)
