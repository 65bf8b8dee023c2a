import pytest

from xclass.seasons.roster_text import parse_roster, parse_whole_roster


@pytest.mark.parametrize(
    "text",
    [
        "Ann Lee\r\n\r\n  Bo  Diaz \r\n",
        "Name\nAnn Lee\nBo Diaz",
        "Members:\n1. Ann Lee\n2. Bo Diaz",
        "Ann\tLee\nBo\tDiaz",
        "1\tAnn\tLee\tann@example.com\n2\tBo\tDiaz\t",
        "Ann Lee\tPricing\nBo Diaz\tReserving",
        "Ann Lee\tann@example.com\nBo Diaz",
        "Last name\tFirst name\tTeam\nLee\tAnn\tPricing\n\t\t\nDiaz\tBo\tReserving",
        "Team\tName\nPricing\tLee, Ann\nReserving\tBo Diaz",
        "Name,Email\nAnn Lee,ann@example.com\nBo Diaz,bo@example.com",
        "Surname;First name\nLee;Ann\nDiaz;Bo",
        'Name\n"Lee, Ann"\n"Diaz, Bo"',
        "Lee, Ann\nDiaz, Bo",
        "Ann Lee, Bo Diaz",
        "Ann Lee, Bo Diaz,",
        "Ann Lee\tBo Diaz",
        "Ann Lee; Bo Diaz",
        "Lee, Ann <ann@example.com>; Diaz, Bo <bo@example.com>",
        "Ann Lee, ACAS, MAAA\nBo Diaz",
        "ann lee\nBo Diaz\nAnn Lee",
    ],
)
def test_a_pasted_list_gives_each_member_once(text):
    assert parse_roster([text]) == ["Ann Lee", "Bo Diaz"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann, Bo, Cy", ["Ann", "Bo", "Cy"]),
        ("Ann\tLee", ["Ann Lee"]),
        ("De Luca, Mary Ann\nIto, Cy", ["Mary Ann De Luca", "Cy Ito"]),
        ("Bo Diaz, Jr.\nMember 2\n李明\nO'Neil", ["Bo Diaz Jr.", "Member 2", "李明", "O'Neil"]),
        (" \n\t\n", []),
    ],
)
def test_unusual_names_stay_whole_and_parse_to_themselves(text, expected):
    assert parse_roster([text]) == parse_roster(["\n".join(expected)]) == expected


def test_two_words_with_a_comma_are_refused_as_ambiguous():
    with pytest.raises(ValueError, match="Type Bo Ann for one, or Ann; Bo for two"):
        parse_whole_roster(["Ann, Bo\n"])
    assert parse_whole_roster(["Ann; Bo"]) == parse_whole_roster(["Ann, ACAS", "Bo"]) == ["Ann", "Bo"]
