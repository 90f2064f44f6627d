# Every Python under `cutline record` runs this first, so it keeps to the oldest syntax.
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def start():
    # type: () -> None
    try:
        if sys.version_info >= (3, 8):  # noqa: UP036
            import cutline_record

            cutline_record.install()
    finally:
        sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
        run_the_one_that_this_hides()


def run_the_one_that_this_hides():
    # type: () -> None
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


start()
