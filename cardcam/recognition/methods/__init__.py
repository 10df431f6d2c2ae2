"""The methods, by name. To add one, write a module here that defines `METHOD`, and list it below."""

from importlib import import_module

from cardcam.errors import CardcamError
from cardcam.recognition.method import Method

METHOD_NAMES = (
    "verified",
    "pbti",
    "pbti-tiles",
    "pbi",
    "spei",
    "momi",
    "hu",
    "ami",
    "ami-lda",
    "pbti-lda",
)
DEFAULT_METHOD = METHOD_NAMES[0]


def method_named(name: str) -> Method:
    if name not in METHOD_NAMES:
        raise CardcamError(f"There is no method called {name}; choose one of {', '.join(METHOD_NAMES)}.")
    method: Method = import_module(f"{__name__}.{name.replace('-', '_')}").METHOD
    return method
