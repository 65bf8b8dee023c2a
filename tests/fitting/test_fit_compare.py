import pytest
from scipy import special

import xclass as xc
from xclass.fitting.comparison import compute_critical_value

DATA = xc.dataset("orthodont")
INTERCEPT, SLOPE = "age + (1 | Subject)", "age + (age | Subject)"
AR1, BY_SEX = {"correlation": xc.AR1("visit", within="Subject")}, {"variance": xc.VarIdent("Sex")}
ML = {"method": "ML"}


def fit(right, data=DATA, response="distance", **options):
    return xc.fit(f"{response} ~ {right}", data, **options)


@pytest.mark.parametrize(
    ("smaller", "larger", "mixture"),
    [
        (("age", {}), (INTERCEPT, {}), {0: 0.5, 1: 0.5}),
        ((INTERCEPT, {}), (SLOPE, {}), {1: 0.5, 2: 0.5}),
        ((INTERCEPT, {}), ("age + (age || Subject)", {}), {0: 0.5, 1: 0.5}),
        (("age + (0 + age | Subject)", {}), (SLOPE, {}), {1: 0.5, 2: 0.5}),
        (("age + (age || Subject)", {}), (SLOPE, {}), {1: 1.0}),
        ((INTERCEPT, {}), ("age + (1 | Sex/Subject)", {}), {0: 0.5, 1: 0.5}),
        (("age", {}), (SLOPE, {}), {2: 0.5, 3: 0.5}),
        ((INTERCEPT, {}), (INTERCEPT, BY_SEX), {1: 1.0}),
        ((INTERCEPT, BY_SEX), (INTERCEPT, BY_SEX | AR1), {1: 1.0}),
        ((INTERCEPT, {"weights": "age"}), (INTERCEPT, {"variance": xc.VarPower("age")}), {1: 1.0}),
        ((INTERCEPT, ML), ("factor(age) + (1 | Subject)", ML), {2: 1.0}),
        (("age + Sex", {}), ("Sex + age + (1 | Subject)", {}), {0: 0.5, 1: 0.5}),
    ],
)
def test_null_distribution_depends_on_the_parameters_dropped(smaller, larger, mixture):
    small, large = fit(smaller[0], **smaller[1]), fit(larger[0], **larger[1])
    test = xc.compare(small, large)
    assert test.mixture == mixture == xc.compare(large, small).mixture
    assert test.statistic == pytest.approx(2 * (large.loglik - small.loglik))
    assert test.p_value == pytest.approx(sum(w * special.chdtrc(df, test.statistic) for df, w in mixture.items() if df))
    assert test.law in repr(test) and ("boundary" in test.why) == (len(mixture) == 2)


def test_an_estimate_of_zero_gives_p_of_one():
    data = xc.dataset("dyestuff2")
    test = xc.compare(xc.fit("Yield ~ 1", data), xc.fit("Yield ~ (1 | Batch)", data))
    assert (test.statistic, test.p_value) == (0, 1)


def test_row_order_does_not_matter():
    shuffled = fit(SLOPE, DATA.sample(frac=1, random_state=0), **AR1)
    assert xc.compare(fit(INTERCEPT, **AR1), shuffled).df == 2


@pytest.mark.parametrize(
    ("smaller", "larger", "message"),
    [
        ((INTERCEPT, {}), ("Sex + " + INTERCEPT, {}), "REML fits with different fixed parts"),
        ((INTERCEPT, {}), ("I(age * 12) + (age | Subject)", {}), "REML fits with different fixed parts"),
        ((INTERCEPT, {"weights": "age"}), ("I(age * 12) + (1 | Subject)", {"variance": xc.VarPower("age")}), "REML"),
        ((INTERCEPT, ML), (SLOPE, {}), "same method"),
        ((INTERCEPT, {"data": DATA[1:]}), (SLOPE, {}), "different rows"),
        ((INTERCEPT, {"data": DATA[1:]}), (SLOPE, {"data": DATA[:-1]}), "different rows"),
        ((INTERCEPT, {"response": "log(distance)"}), (SLOPE, {}), "different responses"),
        (("Sex + (1 | Subject)", ML), (SLOPE, ML), "not nested"),
        (("offset(log(age)) + (1 | Subject)", ML), (INTERCEPT, ML), "not nested"),
        (("age + (1 | Sex)", {}), (SLOPE, {}), "not nested"),
        ((INTERCEPT, BY_SEX), (SLOPE, {}), "not nested"),
        ((INTERCEPT, AR1), (SLOPE, {}), "not nested"),
        ((INTERCEPT, {"weights": "age"}), (SLOPE, {}), "not nested"),
        ((INTERCEPT, {}), (INTERCEPT, {}), "same model"),
    ],
)
def test_incomparable_fits_are_refused(smaller, larger, message):
    small, large = fit(smaller[0], **smaller[1]), fit(larger[0], **larger[1])
    with pytest.raises(ValueError, match=message):
        xc.compare(small, large)


def test_critical_values_match_published_tables():
    mixtures = [{1: 1.0}, {0: 0.5, 1: 0.5}, {1: 0.5, 2: 0.5}, {30: 1.0}]
    assert [round(compute_critical_value(mixture), 2) for mixture in mixtures] == [3.84, 2.71, 5.14, 43.77]
