"""Upload an entry to a challenge website."""

import ipaddress
import os
import re
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import requests

from fslib.errors import InputError

API = "/api/v1"
_PAGE = r"/[a-z0-9_-]+/(entries|leaderboard)/?$"
_ENTRY_FILE = re.compile(r"([a-z0-9][\w-]*?)(_(train|valid|test)[._]resu|\.select)")


def is_loopback(host: str) -> bool:
    """Tell whether a host is this machine, without asking a name server."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def website_address(url: str, *, allow_http: bool = False) -> str:
    """Return the website's address, also from that of one of its pages.

    Examples
    --------
    >>> website_address("https://example.edu/challenge/hw5/entries?entry=2")
    'https://example.edu/challenge'
    """
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError(f"{url!r} is not an address like https://example.edu/challenge.")
    if parts.scheme == "http" and not (allow_http or is_loopback(parts.hostname or "")):
        raise InputError(
            f"{url} is not encrypted, so others on the network could read your token. Use "
            "https://, or accept that with --allow-http."
        )
    return f"{parts.scheme}://{parts.netloc}{re.sub(_PAGE, '', parts.path).rstrip('/')}"


def _call(address: str, token: str, path: str, expected: str, **request: Any) -> dict[str, Any]:
    def authorise(prepared: Any) -> Any:  # as `auth`, so that no .netrc replaces it
        prepared.headers["Authorization"] = f"Bearer {re.sub(r'[^A-Za-z0-9]', '', token)}"
        return prepared

    with requests.Session() as session:
        session.trust_env = not is_loopback(urlsplit(address).hostname or "")
        try:
            response = session.request(
                "POST" if "data" in request else "GET",
                f"{address}{API}{path}",
                auth=authorise,
                timeout=(15, 180),
                allow_redirects=False,
                **request,
            )
        except requests.exceptions.SSLError:
            raise InputError(
                f"No trusted, encrypted connection to {address} was possible."
            ) from None
        except requests.RequestException:
            raise InputError(
                f"{address} did not answer. Check the address, and try again: an entry that is "
                "sent twice counts once."
            ) from None
    try:
        content = dict(response.json())
    except (ValueError, TypeError):
        content = {}
    if response.ok and expected in content:
        return content
    moved = f" It points to {response.headers['Location']!r}." if response.is_redirect else ""
    raise InputError(
        "".join(filter(str.isprintable, str(content.get("error", ""))))
        or f"{address} did not answer as a challenge website does (HTTP {response.status_code})."
        f"{moved} Check the address, or try again later."
    )


def _data_sets_in(path: Path) -> set[str]:
    """Read the data sets' names from the names of the files. The website judges the rest."""
    try:
        with zipfile.ZipFile(path) as archive:
            files = [re.split(r"[/\\]", name.lower())[-1] for name in archive.namelist()]
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return set()
    return {found[1] for file in files if (found := _ENTRY_FILE.match(file))}


def _homework_for(path: Path, challenges: list[dict[str, Any]]) -> str:
    """Find the challenge that an entry was made for, even if that one is over.

    Sending it to whichever is open would put an old homework's entry into the next one.
    """
    held = _data_sets_in(path)
    fitting = [each for each in challenges if held and held <= set(each["datasets"])]
    exact = [each for each in fitting if held == set(each["datasets"])]
    open_ones = [each for each in fitting or challenges if each["open"]]
    if not open_ones and len(fitting) != 1:
        raise InputError("No challenge is open for it: it is closed, or past your deadline.")
    if len(fitting) == 1:
        return fitting[0]["name"]
    if len(open_ones) == 1 and (not fitting or exact == open_ones):
        return open_ones[0]["name"]
    listed = ", ".join(
        f"{each['name']} ({'open' if each['open'] else 'over'})" for each in fitting or open_ones
    )
    raise InputError(
        f"{path.name} could be meant for several challenges: {listed}. Nothing was sent. Name the "
        "right one with --homework."
    )


def submit(
    entry: str | os.PathLike[str],
    url: str,
    token: str,
    *,
    homework: str | None = None,
    final: bool = False,
    allow_http: bool = False,
) -> dict[str, Any]:
    """Upload an entry, and return the website's receipt.

    Parameters
    ----------
    entry : path
        The zip. Sending the same one again is harmless, and uses no quota.
    url, token : str
        The website's address and your personal token.
    homework : str, optional
        Needed only if the entry's data sets fit several challenges.
    final : bool, default=False
        Also mark it as the entry to be graded.
    allow_http : bool, default=False
        Send the token unencrypted to another machine.

    Returns
    -------
    dict
        With ``number``, ``final``, ``final_number``, ``uploads_left``, the size of each of the
        ``selections``, and in ``answers`` each data set's ``ber``, ``improved``, ``valid_ber``,
        ``n_features`` and ``feature_fraction``.

    Raises
    ------
    InputError
        With the cause, if the entry is refused or the website does not answer.
    """
    path, address = Path(entry), website_address(url, allow_http=allow_http)
    if not path.is_file():
        raise InputError(
            f"{path} {'is a folder: zip it first' if path.is_dir() else 'does not exist'}."
        )
    offer = _call(address, token, "/challenges", "challenges")
    if path.stat().st_size > offer["upload_mb"] * 2**20:
        raise InputError(
            f"{path} is larger than {offer['upload_mb']:g} MB. An entry is far smaller, so leave "
            "the data and the notebook out of the zip."
        )
    if homework is None:
        homework = _homework_for(path, offer["challenges"])
    options = {"name": path.name.encode(errors="replace"), "final": "true" if final else "false"}
    route = f"/challenges/{quote(homework, safe='')}/entries"
    return _call(address, token, route, "answers", data=path.read_bytes(), params=options)
