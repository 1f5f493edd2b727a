"""The console's imports and reports."""

from playwright.async_api import expect

from tests.browser.devices import go, press


async def test_a_file_is_mended_and_imported_and_the_reports_show_a_sale(money, devices):
    await money.sold(12000)
    page = await devices.open("operator", money.admin, at="/imports")

    async def choose(price):
        text = (
            f"价目表\n服务名称;分类;时长;价格\n擦玻璃;保洁;60;{price}\n<b>Oven</b>;保洁;90;1.280\n"
        )
        file = {"name": "服务.csv", "mimeType": "text/csv", "buffer": text.encode("gb18030")}
        await page.locator("input[type=file]").set_input_files(file)

    await choose("面议")
    await expect(page.get_by_role("row").filter(has_text="面议")).to_contain_text("D · 价格")
    await choose("99,50")
    await expect(page.get_by_text("面议")).to_be_hidden()
    await expect(page.get_by_text("It could be 1.28 or 1280")).to_be_visible()
    await page.get_by_label("1.234,50").click()
    await expect(page.get_by_text("<b>Oven</b>")).to_be_visible()
    assert len(await money.admin.items("/v1/services")) == 1
    await press(page, "Import 2 rows")
    await expect(page.get_by_text("Imported 2 rows.")).to_be_visible()
    services = await money.admin.items("/v1/services")
    assert [service["price"] for service in services[1:]] == [9950, 128000]

    await go(page, "/reports")
    await expect(page.locator(".stat").filter(has_text="Revenue")).to_contain_text("¥120.00")
    await expect(page.locator(".chart canvas")).to_have_count(4)
    async with page.expect_download() as saving:
        await press(page, "CSV")
    assert "120.00,12.00" in (await (await saving.value).path()).read_text("utf-8")
