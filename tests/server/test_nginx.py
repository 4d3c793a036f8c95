"""The website behind a real nginx with TLS on loopback, configured as the manual says."""

import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from fslib.errors import InputError
from fslib.server import submit
from tests.helpers import free_port, wait_until_listening
from tests.server.helpers import STUDENTS, configure, graded_zip, noisy, serving, words

A, B, C = STUDENTS
MANUAL = (Path(__file__).parents[2] / "docs" / "website.md").read_text(encoding="utf-8")
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
needs_nginx = pytest.mark.skipif(
    not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl on the PATH"
)


def replaced(text, changes):
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


@contextmanager
def behind_nginx(site, folder):
    """Change only the manual's addresses and paths; give the public address and the certificate."""
    port, certificate = free_port(), folder / "fullchain.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out fullchain.pem"
    subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
    setting = re.search(r"```toml\n\[website\]\n(.*?)\n```", MANUAL)[1]
    setting = replaced(setting, {"example.edu": f"127.0.0.1:{port}"})
    configure(site, "upload_mb = 5", f"upload_mb = 5\n{setting}")
    with serving(site.course.root) as (_, inner, _):
        changes = {
            "listen 443": f"listen 127.0.0.1:{port}",
            "/etc/ssl/example.edu": str(folder),
            "http://127.0.0.1:8000": inner,
        }
        block = replaced(re.search(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)[1], changes)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = "".join(f"{kind}_temp_path {folder}/{kind};\n" for kind in kinds)
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr;\n"
            f"events {{}}\nhttp {{\naccess_log off;\n{temporary}{block}}}\n"
        )
        with subprocess.Popen([NGINX, "-p", folder, "-c", folder / "nginx.conf"]) as nginx:
            try:
                wait_until_listening(nginx, port)
                yield site.course.settings.website.url, str(certificate)
            finally:
                nginx.kill()


@needs_nginx
@pytest.mark.slow
def test_the_manuals_configuration_works(site, course, tmp_path, monkeypatch):
    token = site.accounts.issue(A)
    (entry := tmp_path / "entry.zip").write_bytes(noisy(course, 0.1))
    with behind_nginx(site, tmp_path) as (url, certificate), requests.Session() as browser:
        browser.trust_env, browser.verify = False, certificate

        def send(page, fields, **more):
            """Send the page's first form that is not Sign out."""
            actions = re.findall(r'method="post" action="(.*?)"', page.text)
            action = next(each for each in actions if not each.endswith("sign-out"))
            hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page.text))
            return browser.post(url.removesuffix("/challenge") + action, hidden | fields, **more)

        assert "Your token" in browser.get(url).text
        page = send(browser.get(f"{url}/project"), {"token": token})
        assert page.url == f"{url}/project/entries"
        (cookie,) = browser.cookies
        assert (cookie.secure, cookie.path) == (True, "/challenge")
        page = send(page, {}, files={"entry": ("big.zip", bytes(40 * 10**6))})
        assert "larger than 5 MB" in words(page)
        page = send(page, {"final": "on"}, files={"entry": ("mine.zip", noisy(course, 0.2))})
        assert "Entry 1 is your final entry" in words(page)
        links = set(re.findall(r'href="(/.*?)"', page.text))
        assert len(links) == 4 and all(link.startswith("/challenge/") for link in links)
        assert all(browser.get(url.removesuffix("/challenge") + link).ok for link in links)

        with pytest.raises(InputError, match="No trusted, encrypted connection"):
            submit(entry, url, token)
        monkeypatch.setattr(requests, "Session", lambda: browser)  # it trusts the certificate
        assert submit(entry, url, token, final=True)["number"] == 2
    assert graded_zip(site, A) == entry.read_bytes()
