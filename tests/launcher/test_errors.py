import errno
import os

import pytest

from launcher.errors import InstallError, explain_failure

PIP_ENDING = "\nERROR: No matching distribution found for uv==0.14.1"
UV_BEGINNING = (
    "error: Failed to fetch: https://index.example/certifi/\n  cause: error sending request for url\n  cause: "
)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (f"{UV_BEGINNING}Connection refused (os error 111)", "could not be reached"),
        (f"{UV_BEGINNING}invalid peer\n    certificate: UnknownIssuer", "certificate could not"),
        (f"{UV_BEGINNING}tunnel error: proxy authorization required", "proxy refused"),
        (f"{UV_BEGINNING}There is not enough space on the disk. (os error 112)", "disk is full"),
        (f"connection broken by '[Errno 11001] getaddrinfo failed'{PIP_ENDING}", "could not be reached"),
        (f"connection broken by 'SSLError([SSL: CERTIFICATE_VERIFY_FAILED])'{PIP_ENDING}", "certificate could not"),
        (f"connection broken by 'OSError('Tunnel connection failed: 407')'{PIP_ENDING}", "proxy refused"),
        ("HTTP status client error (403 Forbidden)", "refused access"),
        ("failed to remove file `numpy.pyd`: Zugriff verweigert (os error 5)", "Permission was denied"),
        ("failed to remove file `numpy.pyd`: (os error 32)", "in use"),
        ("[WinError 1260] This program is blocked by group policy", "security policy"),
        ("[WinError 206] The filename or extension is too long", "too long"),
        ("Because python-calamine==0.12.0 has no usable wheels and you require", "no build (wheel)"),
        ("Because numpy==2.6.0 has no wheels with a matching Python ABI tag", "no build (wheel)"),
        ("Because fsrs was not found in the package registry", "does not offer"),
        (PIP_ENDING, "does not offer"),
        ("python: No module named ensurepip", "python3-venv"),
        ("Segmentation fault (os error 55)", "in the message above"),
    ],
)
def test_the_output_of_pip_or_uv_is_traced_to_its_cause(output, expected):
    assert expected in explain_failure(InstallError(output))


@pytest.mark.parametrize(
    ("number", "expected"), [(errno.ENOSPC, "disk is full"), (errno.EACCES, "Permission"), (errno.EROFS, "Permission")]
)
def test_an_operating_system_error_is_traced_to_its_cause(number, expected):
    assert expected in explain_failure(OSError(number, os.strerror(number)))
