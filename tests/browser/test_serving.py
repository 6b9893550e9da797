"""The two ways to serve a department, set up from the examples in docs/reference/privacy.md."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser import driver, openid
from tests.browser.driver import (
    answer,
    download,
    go_to,
    keyed,
    settle,
    upload,
)
from wardlight.data.simulated import EVENT, OUTCOME, simulated_cohort

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
LOGIN = {"username": "ward", "password": "for a test"}


def example(language):
    manual = (driver.ROOT / "docs" / "reference" / "privacy.md").read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", manual, re.DOTALL)[1]


@contextmanager
def proxy_to(url, folder):
    if NGINX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    digest = base64.b64encode(hashlib.sha1(LOGIN["password"].encode()).digest()).decode()
    (folder / "wardlight.htpasswd").write_text(f"{LOGIN['username']}:{{SHA}}{digest}\n")
    port, log = driver.free_port(), folder / "nginx.log"
    spools = (f"{kind}_temp_path spool;" for kind in ("client_body", "proxy", "fastcgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; error_log {log} warn; events {{}} "
        f"http {{ access_log off; uwsgi_temp_path spool; {' '.join(spools)} "
        f"server {{ listen 127.0.0.1:{port}; "
        f"{example('nginx').replace('http://127.0.0.1:8501', url)} }} }}"
    )
    process = subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", log])
    try:
        driver.wait_until_listening(port, process, log)
        yield driver.Server(f"http://127.0.0.1:{port}", process, log)
    finally:
        process.kill()
        process.wait()


def triage_own_file(page, folder):
    """The lines of the downloaded list. The file is too large for a proxy's buffers."""
    path = folder / "simulated.csv"
    simulated_cohort(4000).to_csv(path, index=False)
    go_to(page, "Cohort")
    upload(page, "cohort_file", path)
    answer(page, OUTCOME, EVENT)
    go_to(page, "Triage")
    upload(page, "ward_file", path)
    return download(page, "list_csv").read_text(encoding="utf-8").splitlines()


def test_behind_nginx_a_password_is_needed_and_nothing_is_spooled(browser, server, tmp_path):
    with (
        proxy_to(server.url, tmp_path) as proxy,
        browser.new_context() as stranger,
        browser.new_context(http_credentials=LOGIN) as context,
    ):
        assert stranger.request.get(proxy.url).status == 401
        page = context.new_page()
        driver.open_page(page, proxy.url)
        assert len(triage_own_file(page, tmp_path)) == 4001
        page.reload()
        expect(keyed(page, "in_use")).to_contain_text("simulated.csv")
    assert "temporary file" not in proxy.log.read_text()


def test_with_openid_nothing_is_shown_until_the_visitor_logs_in(browser, tmp_path):
    port = driver.free_port()
    with openid.provider() as provider:
        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit" / "secrets.toml").write_text(
            example("toml")
            .replace("https://wardlight.example.org", f"http://127.0.0.1:{port}")
            .replace("https://login.example.org", provider)
            .replace("…", "wardlight")
        )
        with (
            driver.serve(tmp_path / "log.txt", cwd=tmp_path, port=port) as server,
            browser.new_context() as context,
        ):
            context.set_default_timeout(driver.TIMEOUT_MS)
            page = context.new_page()
            page.goto(f"{server.url}/cohort")
            expect(keyed(page, "log_in")).to_be_visible()
            settle(page)
            assert not keyed(page, "cohort_file").count()

            keyed(page, "log_in").get_by_role("button").click()
            expect(keyed(page, "in_use")).to_contain_text("imulated")
            settle(page)
            assert len(triage_own_file(page, tmp_path)) == 4001
            page.reload()
            expect(keyed(page, "in_use")).to_contain_text("simulated.csv")

            context.clear_cookies()
            other = context.new_page()
            other.goto(server.url)
            keyed(other, "log_in").get_by_role("button").click()
            expect(keyed(other, "in_use")).to_contain_text("imulated")
            page.reload()
            expect(keyed(page, "in_use")).to_contain_text("patients")
            expect(keyed(page, "in_use")).not_to_contain_text("simulated.csv")
