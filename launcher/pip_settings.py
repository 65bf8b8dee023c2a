"""Giving uv the user's pip settings, which it does not read."""

import ast
import os
from collections.abc import Mapping
from pathlib import Path
from urllib.request import url2pathname

_SECTIONS_BY_PRECEDENCE = ("global", "install", ":env:")
_VARIABLES_BY_SETTING = {
    "index-url": "UV_DEFAULT_INDEX",
    "trusted-host": "UV_INSECURE_HOST",
    "client-cert": "SSL_CLIENT_CERT",
    "keyring-provider": "UV_KEYRING_PROVIDER",
}


def parse_pip_settings(listing: str) -> dict[str, str]:
    """Return the settings that apply to `pip install`, by name, from the output of `pip config list`."""
    entries = [line.partition("=") for line in listing.splitlines()]
    return {
        key.removeprefix(f"{section}.").replace("default-timeout", "timeout"): value
        for section in _SECTIONS_BY_PRECEDENCE
        for key, _, literal in entries
        if key.startswith(f"{section}.") and (value := ast.literal_eval(literal))
    }


def translate_pip_settings(
    settings: Mapping[str, str], variables: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    """Return the options and the environment variables with which uv acts as pip would.

    Args:
        settings: The result of `parse_pip_settings`.
        variables: The user's environment variables. A variable of uv's own takes precedence over pip's setting.
    """
    # Like pip, search every index, and trust the certificates of the operating system as well as the bundled ones.
    defaults = {"UV_INDEX_STRATEGY": "unsafe-best-match", "UV_TLS_CA_STORE": "system,bundled"}
    defaults |= {
        name: " ".join(settings[key].split()) for key, name in _VARIABLES_BY_SETTING.items() if key in settings
    }
    if indexes := _list_locations(settings.get("extra-index-url", "")):
        defaults["UV_INDEX"] = " ".join(indexes)
    if links := _list_locations(settings.get("find-links", "")):
        defaults["UV_FIND_LINKS"] = ",".join(links)
    if "timeout" in settings:
        defaults["UV_HTTP_TIMEOUT"] = str(max(30, round(float(settings["timeout"]))))
    overrides = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], settings["proxy"]) if "proxy" in settings else {}

    options = ["--no-index"] if settings.get("no-index", "").lower() in {"1", "y", "yes", "t", "true", "on"} else []
    if certificate := settings.get("cert") or variables.get("REQUESTS_CA_BUNDLE") or variables.get("CURL_CA_BUNDLE"):
        path = Path(certificate).expanduser().absolute()
        overrides["SSL_CERT_DIR" if path.is_dir() else "SSL_CERT_FILE"] = str(path)
    return options, {**defaults, **variables, **overrides}


def _list_locations(setting: str) -> list[str]:
    """Return the URLs and paths in `setting` as URLs, without missing paths, which pip skips and uv rejects."""
    locations = []
    for location in setting.split():
        if location.startswith("file:"):
            location = url2pathname(location, require_scheme=True)
        elif "://" in location:
            locations.append(location)
            continue
        if os.path.exists(path := Path(location).expanduser()):
            locations.append(path.absolute().as_uri())
    return locations
