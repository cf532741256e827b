import json

import openpyxl
from browsing import Server, chromium
from playwright.sync_api import expect
from speaking import speech

expect.set_options(timeout=40_000)


def type_in(page, text):
    page.get_by_label("文字で入力").fill(text)
    page.get_by_role("button", name="送る").click()


def test_a_spoken_visit_from_the_first_value_to_the_exports(data, tmp_path):
    visit = speech(
        *(2, "幅1650、奥行き1700", 7, "写真を撮って", 5, "静かな給湯器ってないですか", 5),
        *("それも見積もりに入れて", 14, "はい、お願いします", 1),  # the first of these cuts a long answer short
    )
    with Server(data) as server, chromium(tmp_path, visit) as page:
        page.goto(server.url)
        page.click("#start")
        expect(page.locator("#checklist .filled")).to_have_text(["幅1650mm", "奥行き1700mm"])
        expect(page.locator("#photos img")).to_have_count(1)
        expect(page.locator(".product").first).to_contain_text("静か")
        expect(page.locator(".proposal")).to_contain_text("差額")
        promised = page.locator(".plans .sum td").last.inner_text()
        expect(page.locator("#estimate .total")).to_have_text(promised)

        downloads = {}
        for name in ("Excel", "JSON"):
            with page.expect_download() as download:
                page.get_by_role("link", name=name).click()
            download.value.save_as(downloads.setdefault(name, tmp_path / download.value.suggested_filename))
        assert ("浴室", "幅", 1650, "mm") in (
            row[:4] for row in openpyxl.load_workbook(downloads["Excel"])["調査"].values
        )
        assert json.loads(downloads["JSON"].read_bytes())["rooms"]["bath"]["photos"][0]["jpeg_base64"][:4] == "/9j/"
        with page.expect_popup() as estimate:
            page.get_by_role("link", name="見積書").click()
        expect(estimate.value.locator(".total")).to_contain_text(promised)


def test_touch_reload_and_a_server_restart(data, tmp_path):
    with Server(data) as server, chromium(tmp_path, speech(1), (1024, 768)) as page:
        page.goto(server.url)
        page.click("#start")
        page.get_by_role("button", name="メモ").click()
        page.get_by_label("内容").fill("<img src=x onerror=alert(1)>")
        page.get_by_role("button", name="記録する").click()
        expect(page.locator("#checklist .text")).to_contain_text("<img src=x")
        page.reload()
        expect(page.locator("#status")).to_have_text("お話しください")
        server.__exit__()
        expect(page.locator("#status")).to_have_text("接続しています")
        page.get_by_role("button", name="次へ").click()
        server.__enter__()
        expect(page.locator("#rooms .primary")).to_contain_text("洗面所")
        page.get_by_role("button", name="取り消し").click()
        expect(page.locator("#checklist .text")).to_contain_text("<img src=x")


def test_any_room_and_any_measure_by_touch(data, tmp_path):
    with Server(data) as server, chromium(tmp_path, speech(1)) as page:
        page.goto(server.url)
        page.get_by_role("button", name="＋ 部屋").click()
        page.get_by_label("ほかの部屋へ").fill("2階のトイレ")
        page.get_by_role("button", name="移動する").click()
        expect(page.locator("#rooms .primary")).to_have_text("2階のトイレ残り8")
        page.get_by_role("button", name="コンセント").click()
        page.get_by_role("button", name="コンセントなし").click()
        expect(page.locator("#rooms .primary")).to_contain_text("残り7")
        page.get_by_role("button", name="ほかの寸法").click()
        page.get_by_label("何の、どの寸法").fill("手すりの高さ")
        page.get_by_label("ミリ").fill("７００")
        page.get_by_role("button", name="記録する").click()
        expect(page.locator("#dialog")).to_be_hidden()
        type_in(page, "手すりの高さは720に訂正")
        page.locator("#checklist button", has_text="手すりの高さ720").click()
        expect(page.locator("#dialog")).to_contain_text("「手すりの高さは720に訂正」")
        page.get_by_role("button", name="記録を消す").click()
        expect(page.locator("#checklist")).not_to_contain_text("手すり")


def test_two_phones_on_one_visit(data, tmp_path):
    with Server(data) as server, chromium(tmp_path, speech(1)) as first:
        first.goto(server.url)
        expect(first.locator("#rooms .primary")).to_be_visible()
        first.click("#visit")
        first.get_by_role("button", name="＋ 新しい現場").click()
        first.get_by_label("お名前").fill("見本")
        first.get_by_role("button", name="保存する").click()
        expect(first.locator("#visit")).to_contain_text("見本")
        expect(first.locator("#dialog")).to_be_hidden()

        second = first.context.browser.new_page()
        second.goto(server.url)
        expect(second.locator("#rooms .primary")).to_be_visible()
        second.click("#visit")
        second.get_by_role("button", name="見本").click()
        type_in(second, "幅1650")
        expect(first.locator("#checklist .filled")).to_have_text(["幅1650mm"])
        type_in(second, "洗面所へ")
        expect(second.locator("#rooms .primary")).to_contain_text("洗面所")
        expect(first.locator("#rooms .primary")).to_contain_text("浴室")

        second.click("#visit")
        second.get_by_role("button", name="削除").click()
        second.get_by_role("button", name="これで決定").click()
        expect(first.locator("#reply")).to_contain_text("ほかの端末で削除されました")


def test_a_form_that_fails_stays_open_and_mute_outlives_a_restart(data, tmp_path):
    with Server(data) as server, chromium(tmp_path, speech(1)) as page:
        page.goto(server.url)
        page.click("#start")
        page.get_by_role("button", name="屋外").click()
        page.get_by_role("button", name="製造年月").click()
        page.get_by_label("内容").fill("2009-13")
        page.get_by_role("button", name="記録する").click()
        expect(page.get_by_role("alert")).to_contain_text("「内容」を確かめて")
        expect(page.get_by_label("内容")).to_have_value("2009-13")
        page.get_by_role("button", name="閉じる").click()

        type_in(page, "トイレを外して")
        expect(page.get_by_role("button", name="これで決定")).to_be_visible()
        type_in(page, "GT-2428SAWXの部品はまだ出る？")
        expect(page.locator(".proposal")).to_contain_text("トイレを外し")

        page.click("#status")
        expect(page.locator("#status")).to_have_text("聞き取り停止中")
        type_in(page, "24号")
        expect(page.locator("#checklist .filled")).to_contain_text("24")
        server.__exit__()
        expect(page.locator("#status")).to_have_text("接続しています")
        server.__enter__()
        expect(page.locator("#heard")).to_be_empty()
        expect(page.locator("#status")).to_have_text("聞き取り停止中")


def test_a_kiosk_leaves_no_contact_details_and_no_unseen_proposal(data, tmp_path):
    with Server(data, "--pack", "showroom", "--kiosk") as server, chromium(tmp_path, speech(1), (1280, 800)) as page:
        page.clock.install()
        page.goto(server.url)
        expect(page.locator(".sayings")).to_be_visible()
        page.get_by_role("button", name="見学の予約").click()
        page.get_by_label("ご希望の日").fill("2027-01-14")
        page.get_by_role("button", name="空きを確かめる").click()
        expect(page.locator("#stage")).to_contain_text("見学を予約します")
        page.get_by_role("button", name="館内の地図").click()
        expect(page.locator("#answers button")).to_have_count(0)
        page.get_by_role("button", name="受付").click()
        expect(page.locator("#stage")).to_contain_text("見学を予約します")
        page.get_by_role("button", name="はい").click()

        name = page.get_by_label("お名前")
        name.fill("見本")
        page.get_by_label("電話番号").fill("12")
        page.get_by_role("button", name="予約を確定する").click()
        expect(page.get_by_role("alert")).to_contain_text("「電話番号」を確かめて")
        expect(name).to_have_value("見本")
        page.get_by_role("button", name="もう一回").click()
        expect(name).to_have_value("")
        name.fill("見本")
        server.__exit__()
        page.clock.fast_forward(21_000)
        expect(name).to_have_value("")
        server.__enter__()


def test_a_kiosk_conversation_ends_in_a_booking_and_a_clean_screen(data, tmp_path):
    said = speech(
        *(2, "トイレはどこですか", 6, "展示のほう", 7, "掃除が楽なのはどれですか", 6, "ねえ、あなたはどう思う", 4),
        *("値引きはできますか", 9, "水曜日に見学を予約したい", 10, "はい", 6, "午後2時でお願いします", 8, "はい", 1),
    )
    with Server(data, "--pack", "showroom", "--kiosk") as server, chromium(tmp_path, said, (1280, 800)) as page:
        staff = page.context.browser.new_page()
        staff.goto(server.links["staff"])
        page.goto(server.url)
        expect(page.locator("#reply")).to_contain_text("展示と、お手洗い")
        expect(page.locator(".map")).to_be_visible()
        expect(page.locator(".product").first).to_contain_text("掃除が楽")
        staff.get_by_role("button", name="向かいます").click(timeout=40_000)
        expect(page.locator("#reply")).to_contain_text("ただいま参ります")
        expect(page.locator("#reply")).to_contain_text("お休みです")
        page.get_by_label("お名前").fill("見本", timeout=60_000)
        page.get_by_label("電話番号").fill("０３-0000-0000")
        page.get_by_role("button", name="予約を確定する").click()
        expect(staff.locator("#bookings")).to_contain_text("0300000000")
        page.get_by_role("button", name="終わる").click()
        expect(page.locator("#reply")).to_contain_text("いらっしゃいませ")
        assert "見本 " not in page.content() and "0000-0000" not in page.content()
