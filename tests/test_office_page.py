from browsing import Server, chromium
from playwright.sync_api import expect
from speaking import speech

expect.set_options(timeout=40_000)

LIST = """分類,品番,品名,定価,Bランク
システムバス,QB-1,ながれ 1616,800000,320000
システムバス,QB-2,ながれ 1216,700000,280000
システムバス,QB-3,ミストサウナ,420000,200000
"""


def test_from_the_offices_list_to_the_homeowners_document(data, tmp_path):
    (tmp_path / "list.csv").write_bytes(LIST.encode("cp932"))
    with Server(data) as server, chromium(tmp_path, speech(1)) as page:
        page.goto(f"{server.url}/survey/office.html")
        expect(page.locator("body")).to_contain_text("今の価格表")
        page.set_input_files("#file", tmp_path / "list.csv")
        page.get_by_label("Bランクの読み方").select_option(label="仕入値")
        page.get_by_label("QB-3の種類").select_option(label="部材・オプション")
        expect(page.locator("#preview")).to_contain_text("ユニットバス 2件、部材・オプション 1件")
        page.get_by_role("button", name="この内容で取り込む").click()
        expect(page.locator("#catalog")).to_contain_text("3件")

        page.get_by_role("button", name="＋ 行を足す").click()
        for label, value in (("工事名", "天井点検口"), ("単位", "か所"), ("単価（税抜）", "１８，０００")):
            page.locator("#work").get_by_label(label).fill(value)
        page.locator("#work").get_by_role("button", name="保存する").click()
        expect(page.locator("#work .saved")).to_be_visible()
        page.get_by_label("会社名").fill("<i>見本</i>住設")
        for number, outcome in (("T12", ".notice"), ("T1234567890123", ".saved")):
            page.get_by_label("登録番号").fill(number)
            page.locator("#firm").get_by_role("button", name="保存する").click()
            expect(page.locator(f"#firm {outcome}")).to_be_visible()

        page.goto(server.url)
        page.get_by_role("button", name="＋ 工事・部材").click()
        page.get_by_label("工事や部材の名前").fill("点検口")
        page.get_by_label("数量").fill("2")
        page.get_by_role("button", name="金額を確かめる").click()
        page.get_by_role("button", name="これで決定").click()
        expect(page.locator("#estimate")).to_contain_text("2か所 × ¥18,000")
        page.get_by_role("button", name="値引き・端数").click()
        page.get_by_role("button", name="1万円未満を切り捨て").click()
        page.get_by_role("button", name="これで決定").click()
        expect(page.locator("#estimate .total")).to_have_text("¥910,000")

        with page.expect_download() as download:
            page.get_by_role("link", name="Excel").click()
        assert download.value.suggested_filename == "現地調査_現場1_2027-01-12.xlsx"
        with page.expect_popup() as popup:
            page.get_by_role("link", name="見積書").click()
        for text in ("<i>見本</i>住設", "T1234567890123", "¥910,000", "端数値引き"):
            expect(popup.value.locator("body")).to_contain_text(text)
        assert popup.value.evaluate("document.documentElement.scrollWidth <= innerWidth")
