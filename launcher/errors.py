"""Naming the cause of a failed install."""

import re


class InstallError(Exception):
    """A subprocess of the install failed. The message is its output."""


# The first match wins. pip reports a network fault as "no matching distribution" too, so that pattern is late.
_EXPLANATIONS_BY_PATTERN = {
    r"no space left|not enough space|quota exceeded|(errno|os error) 28\b|(winerror|os error) 112\b": (
        "The disk is full. Free about 1 GB, then start again."
    ),
    r"file ?name too long|filename or extension is too long|(winerror|os error) 206\b|long path support": (
        "A path is too long. Move this folder somewhere with a shorter path, then start again."
    ),
    r"certificate[ _]verify|(peer|self.signed|ca) certificate|unknownissuer|certificate (bundle|file)": (
        "The package server's certificate could not be verified, which is common on an office network. Ask your IT "
        "department for its certificate file, run `python -m pip config set global.cert FILE`, then start again."
    ),
    r"proxyerror|tunnel (error|connection)|proxy auth": (
        "The network's proxy refused the connection. Ask your IT department for its address, run "
        "`python -m pip config set global.proxy ADDRESS`, then start again."
    ),
    r"40[13] (unauthorized|forbidden|client error)|http error 40[13]|user for \S+:": (
        "The package server refused access. On an office network, ask your IT department for pip's settings."
    ),
    r"dns error|name resolution|getaddrinfo|name or service not known|nodename nor servname|network is unreachable|"
    r"connection (refused|reset|broken|aborted)|timed out|network timeout|error sending request|failed to fetch": (
        "The package server could not be reached. Check your internet connection, then start again."
    ),
    r"used by another process|(winerror|os error) 32\b": (
        "A file is in use. Close the workbook's other window, then start again."
    ),
    r"group policy|application control|(winerror|os error) (225|1260|4551)\b": (
        "This computer's security policy blocked a program. Ask your IT department to allow the path above."
    ),
    r"permission denied|access is denied|not permitted|read-only file system|(winerror|os error) 5\b": (
        "Permission was denied for the path above. Close the workbook's other window if one is open, and check "
        "that you can write there. Then start again."
    ),
    r"no (usable )?wheels|have a wheel|has no source distribution|requires a different python": (
        "A package has no build (wheel) for this Python on this computer. Install the standard 64-bit Python 3.15 "
        "from https://www.python.org/downloads/, and start with that. On Windows, choose x64 even for an Arm computer."
    ),
    r"no matching distribution|there is no version of|was not found in the": (
        "The package server does not offer a package named above for this computer, or does not let you have it. "
        "On an office network, show this message to your IT department."
    ),
    r"no module named '?ensurepip": (
        "This Python has no `ensurepip` module. On Debian or Ubuntu, install the package python3-venv."
    ),
}


def explain_failure(error: InstallError | OSError) -> str:
    """Return the cause of `error` and its cure, for a learner."""
    text = " ".join(str(error).lower().split())  # uv wraps its messages
    matches = (explanation for pattern, explanation in _EXPLANATIONS_BY_PATTERN.items() if re.search(pattern, text))
    return next(matches, "The cause is in the message above.")
