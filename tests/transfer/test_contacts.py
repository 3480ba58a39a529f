import pytest


def card(*lines, version="3.0"):
    return "\r\n".join(["BEGIN:VCARD", f"VERSION:{version}", *lines, "END:VCARD", ""])


@pytest.fixture
def claims(stored):
    return lambda: [
        (claim["subject"], claim["relation"], claim["value"])
        for held, status in stored("claims", "status")
        for claim in held
        if status == "active"
    ]


def test_a_phones_card_in_version_2_1(bring, claims):
    report = bring(
        card(
            "N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=E5=BC=A0;=E4= \r\n=B8=89;;;",
            "TEL;CELL:138-0013-8000",
            "PHOTO;ENCODING=BASE64;JPEG:AAAA\r\n BBBB\r\n",
            "ADR;HOME:;;中关村大街1号;海淀区;北京;;",
            "X-ANDROID-CUSTOM:vnd.android.cursor.item/relation;李四;14;;",
            "BDAY:1990-01-02",
            version="2.1",
        )
    )
    assert claims() == [
        ("张三", "phone", "138-0013-8000"),
        ("张三", "address", "北京 海淀区 中关村大街1号"),
        ("张三", "spouse", "李四"),
        ("张三", "birthday", "1990年1月2日"),
    ]
    assert (report["ignored"], report["warnings"]) == (["PHOTO"], [])


def test_apples_labels_in_version_3(bring, stored):
    bring(
        card(
            "FN:Mei Lin",
            "item1.X-ABRELATEDNAMES;type=pref:Tom Lin",
            "item1.X-ABLabel:_$!<Spouse>!$_",
            "EMAIL;type=INTERNET;type=WORK:mei@example.org",
            "NOTE:No nuts\\, ever",
        )
    )
    assert stored("text") == [
        "Mei Lin's spouse is Tom Lin",
        "Mei Lin's work email is mei@example.org",
        "Mei Lin: No nuts, ever",
    ]


def test_a_relation_by_id_in_version_4(bring, claims):
    tom = card("FN:Tom", "TEL;VALUE=uri:tel:+1-555-0100", "RELATED;TYPE=co-worker:urn:uuid:2", version="4.0")
    bring(tom + card("UID:urn:uuid:2", "FN:Pat", version="4.0"))
    assert claims() == [("Tom", "phone", "+1-555-0100"), ("Tom", "colleague", "Pat")]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("BDAY:19850312", "12 March 1985"),
        ("BDAY:1985-03-12T00:00:00Z", "12 March 1985"),
        ("BDAY:--0312", "12 March"),
        ("BDAY:--03-12", "12 March"),
        ("BDAY;X-APPLE-OMIT-YEAR=1604:1604-03-12", "12 March"),
    ],
)
def test_a_birthday_reaches_the_agenda_with_or_without_its_year(bring, cli, line, words):
    bring(card("FN:Mei", line))
    [due] = cli("agenda", "--json").json
    assert (due["text"], due["when"]) == (f"Mei's birthday is {words}", "2026-03-12")


def test_a_broken_card_is_named_and_the_rest_goes_in(bring, claims):
    report = bring(card("NOTE:Who?") + card("FN:Pat", "BDAY:once", "TEL:1") + "BEGIN:VCARD\r\nFN:Cut")
    assert ([error["line"] for error in report["errors"]], claims()) == ([1, 5, 11], [("Pat", "phone", "1")])


def test_a_newer_card_replaces_what_changed(bring, claims):
    bring(card("UID:7", "FN:Mei", "TEL:111", "EMAIL:mei@example.org", "ORG:Acme"))
    report = bring(card("UID:7", "FN:Mei", "TEL:222", "ORG:Acme"))
    assert [report[name] for name in ("added", "updated", "removed", "known")] == [0, 1, 1, 1]
    assert claims() == [("Mei", "phone", "222"), ("Mei", "employer", "Acme")]


def test_a_contact_is_answerable_at_once(bring, say):
    bring(card("FN:Mei Lin", "TEL:07700 900123") + card("FN:Tom Hall", "TEL:07700 900456"))
    answer = say("what is Mei Lin's phone number").answer
    assert ("900123" in answer, "900456" in answer) == (True, False)
