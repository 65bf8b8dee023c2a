"""The sets in tests/stored/member-work-1, whose files version 1 wrote.

Ben began PERSONAL_CODE. Then Zoë, whose name was used last, worked all three sets and handed in PERSONAL_CODE from the
notebook. On the sheet, MOCK_CODE was answered with no name.
"""

from helpers.workbook import ROOT

LEGACY_DIRECTORY = ROOT / "tests/stored/member-work-1"
LEGACY_NAME = "Zoë O\u2019Neil"
SHARED_CODE = "1416J-2G7Z1-1WY25-FMFPJ-3"
PERSONAL_CODE = "17299-2G7Z1-1WY25-FMFP7-4"
MOCK_CODE = "1D3C0-2G70Y-Z11WY-25FMF-P7V"
