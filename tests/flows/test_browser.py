import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from processes import PATIENCE
from serving import Served

import spinsweep

pytestmark = pytest.mark.slow


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("NO BROWSER, SO THE UI IS NOT TESTED: install chromium")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        page = playwright.chromium.launch(executable_path=chromium, args=[loopback_only]).new_page()
        page.set_default_timeout(PATIENCE * 1000)
        yield page


def submit(page, served, name, sweeps):
    page.goto(served.form)
    page.get_by_role("textbox", name=re.compile("^Name")).fill(name)
    page.get_by_role("textbox", name="Sizes").fill("4, 6")
    page.get_by_role("button", name="Select Lattice").click()
    page.get_by_role("option", name="triangular").click()
    page.get_by_role("spinbutton", name="Highest temperature").fill("4.25")
    page.get_by_role("spinbutton", name="Sweeps").fill(str(sweeps))
    page.get_by_role("textbox", name="More settings").fill("sampling.measure_every=5")
    page.get_by_role("button", name="Submit").click()
    page.get_by_role("link", name="View run").click()
    page.wait_for_url("**/flow-run/**")
    return re.search(r"flow-run/([\w-]+)", page.url)[1]


def test_a_run_from_the_form_shows_its_artifacts_and_can_be_paused_cancelled_and_retried(host, page):
    served, asked = Served(host, "--device", "numpy"), []
    page.on("request", lambda request: asked.append(request.url))

    run = submit(page, served, "From the <i>form</i>", 300)
    served.reaches(run, "Completed")
    (path,) = host.results.glob("*.h5")
    study = spinsweep.open_archive(path).study
    assert (study.lattice.kind, study.lattice.shapes, study.temperatures[-1]) == ("triangular", [(4, 4), (6, 6)], 4.25)
    assert (study.sampling.sweeps, study.sampling.measure_every) == (300, 5)

    page.reload()
    page.get_by_role("tab", name="Task Runs").click()
    expect(page.get_by_role("link", name="Sweep L = 6")).to_be_visible()
    page.get_by_role("tab", name="Artifacts").click()
    shown = {
        "summary": page.get_by_role("heading", name="From the <i>form</i>"),
        "results": page.get_by_role("cell", name="4.25").first,
        "plots": page.get_by_role("img", name="plot").first,
    }
    for key, content in shown.items():
        page.get_by_role("link").filter(has=page.get_by_role("heading", name=key)).click()
        expect(content).to_be_visible()
        assert key != "plots" or content.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
        page.go_back()

    run = submit(page, served, "endless", 10**12)
    served.sweeping(run)
    for action, state in [("Pause", "Suspended"), ("Resume", "Running"), ("Cancel", "Cancelled"), ("Retry", "Running")]:
        page.reload()
        page.get_by_role("button", name="Open menu").first.click()
        page.get_by_role("menuitem", name=action).click()
        buttons = page.get_by_role("alertdialog").or_(page.get_by_role("dialog")).get_by_role("button")
        buttons.filter(has_not_text="Close").last.click()
        served.reaches(run, state)
        if action == "Pause":
            served.logs(run, "its device is free")
    assert "Crashed" not in served.states(run)
    page.get_by_role("tab", name="Logs").click()
    expect(page.get_by_text("Resuming from checkpoints").first).to_be_visible()
    expect(page.get_by_text("Retry resumes it").first).to_be_visible()

    assert [url for url in asked if not url.startswith((served.ui, "data:", "blob:"))] == []
    served.stop()
