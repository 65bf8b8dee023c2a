"""The nlme calls and transcripts that are generated from a fit."""

import pytest

import xclass as xc
from xclass.fitting.printouts.nlme_call import format_call
from xclass.fitting.transcripts import format_anova_transcript, format_fit_transcript

GROWTH = xc.dataset("orthodont")
CALLS = [
    ("age + (1 | Subject)", {}, "lme(distance ~ age, random = ~ 1 | Subject"),
    ("(age | Subject) + age", {}, "lme(distance ~ age, random = ~ age | Subject"),
    ("age + (0 + age | Subject)", {}, "lme(distance ~ age, random = ~ age - 1 | Subject"),
    ("age + (age || Subject)", {}, "lme(distance ~ age, random = list(Subject = pdDiag(~ age))"),
    ("(1 | Sex/Subject)", {}, "lme(distance ~ 1, random = ~ 1 | Sex/Subject"),
    ("(1 | Sex) + (age | Sex:Subject)", {}, "lme(distance ~ 1, random = list(Sex = ~ 1, Subject = ~ age)"),
    ("age", {"variance": xc.VarIdent("Sex")}, "gls(distance ~ age, weights = varIdent(form = ~ 1 | Sex)"),
    ("age", {"variance": xc.VarPower()}, "gls(distance ~ age, weights = varPower(form = ~ fitted(.))"),
    (
        "age",
        {"variance": xc.VarExp("age"), "weights": "visit"},
        "gls(distance ~ age, weights = varComb(varFixed(~ 1/visit), varExp(form = ~ age))",
    ),
    (
        "age",
        {"correlation": xc.CompoundSymmetry("Subject")},
        "gls(distance ~ age, correlation = corCompSymm(form = ~ 1 | Subject)",
    ),
    (
        "age + (1 | Sex/Subject)",
        {"correlation": xc.AR1("visit", "Subject")},
        "lme(distance ~ age, random = ~ 1 | Sex/Subject, correlation = corAR1(form = ~ visit | Sex/Subject)",
    ),
]


@pytest.mark.parametrize(("terms", "options", "expected"), CALLS)
def test_call_states_the_model_in_nlme_syntax(terms, options, expected):
    call = format_call(xc.Likelihood(f"distance ~ {terms}", GROWTH, "ML", **options).model, "growth")
    assert " ".join(call.split()) == f'{expected}, data = growth, method = "ML")'
    assert max(map(len, call.splitlines())) <= 80


def test_call_is_refused_for_crossed_terms():
    model = xc.Likelihood("distance ~ (1 | Subject) + (1 | visit)", GROWTH).model
    with pytest.raises(ValueError, match="nested random terms"):
        format_call(model, "growth")


@pytest.mark.parametrize("terms", ["age + (1 | Subject)", "(1 | Subject)", "age"])
def test_brief_transcript_omits_only_the_coefficient_correlations_and_quartiles(terms):
    fitted = xc.fit(
        f"distance ~ {terms}", GROWTH, correlation=xc.Unstructured("age", "Subject") if terms == "age" else None
    )
    full, brief = (format_fit_transcript(fitted, "m1", "growth", is_brief) for is_brief in (False, True))
    assert full.endswith(f"> summary(m1)\n{fitted.summary(data='growth')}")
    start, end = brief.rsplit("\n\n", 1)
    assert full.startswith(start) and full.endswith(end)
    assert start.splitlines()[-1].startswith(fitted.fixed.index[-1]) and "Med" not in brief


def test_anova_transcript_names_the_kind_of_test():
    fitted = xc.fit("distance ~ age * Sex + (1 | Subject)", GROWTH)
    command, table = format_anova_transcript(fitted, "m1", "marginal").split("\n", 1)
    assert command == '> anova(m1, type = "marginal")' and str(fitted.summary(anova="marginal")).endswith(table)
    with pytest.raises(ValueError, match="not 'III'"):
        format_anova_transcript(fitted, "m1", "III")
