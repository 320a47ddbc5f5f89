import shutil

import pytest

TOKEN = "0123456789abcdef"


@pytest.mark.browser
def test_a_person_tries_each_model_with_no_internet(serve, catalog, data):
    from playwright.sync_api import expect, sync_playwright

    with serve(catalog, token=TOKEN) as client, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        address, faults = str(client.base_url), []
        page.route(lambda url: not url.startswith(address), lambda route: faults.append(route.request.url))
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(f"{address}/docs")
        page.get_by_label("token").fill(TOKEN)
        page.get_by_role("button", name="Go on").click()
        answer, predict = page.locator("#answer"), page.get_by_role("button", name="Predict")

        page.get_by_label("Images").set_input_files(sorted((data.folder / "bars/side 0").iterdir())[:2])
        predict.click()
        expect(answer).to_contain_text("10.png")
        expect(page.get_by_text("Loading the models")).to_be_hidden()

        page.locator("#model").select_option(label="homes")
        expect(page.locator("#api")).to_contain_text("POST /models/homes/predict")
        predict.click()
        expect(answer).to_contain_text("From version 1.")
        page.get_by_role("combobox", name="area").fill("<i>large</i>")
        predict.click()
        expect(answer).to_contain_text("'<i>large</i>' is not a number")
        expect(page.get_by_role("combobox", name="area")).to_have_attribute("aria-invalid", "true")
        expect(page.get_by_role("combobox", name="<b>zone</b>")).to_be_visible()

        page.locator("#model").select_option(label="sales")
        page.get_by_label("The series so far").fill(data.sales.to_csv(index=False))
        page.get_by_label("Steps").fill("2")
        predict.click()
        expect(answer.locator("tr")).to_have_count(5)
        assert not faults and not page.locator("b, i").count()
