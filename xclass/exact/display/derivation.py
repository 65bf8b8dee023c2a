"""The covariance of two responses, derived step by step for a learner."""

from collections.abc import Iterable, Iterator

import numpy as np
import sympy as sp

from xclass.exact.binomial import Binomial, LogitCovariance, LogitMean, ProbitCovariance
from xclass.exact.display.latex import format_equality, matrix_to_latex, to_latex
from xclass.exact.effects import Effects, RandomEffects
from xclass.exact.families import Family, Gaussian, Poisson
from xclass.exact.matrices import compute_correlation, compute_latent_covariance
from xclass.exact.rows import Rows
from xclass.exact.sharing import Same, parse_shared_factors
from xclass.exact.symbols import escape_latex
from xclass.formatting import MarkdownText, escape_markdown, format_number, join_words
from xclass.formula.names import add_outer_factors
from xclass.formula.terms import Formula

COV, CORR = r"\text{Cov}(Y_1, Y_2)", r"\text{Corr}(Y_1, Y_2)"


def format_derivation(formula: Formula, effects: Effects, family: Family, same: Same, rows: Rows) -> MarkdownText:
    """Return the numbered steps from the model to the covariance and correlation of the two responses in `rows`."""
    pair = _PairDerivation(effects, family, rows)
    match family:
        case Gaussian():
            steps = pair.build_gaussian_steps(family)
        case Poisson():
            steps = pair.build_poisson_steps(family)
        case Binomial():
            steps = pair.build_binomial_steps(family)
    indexed_steps = enumerate([*steps, pair.build_correlation_step()], start=1)
    numbered = [f"**{i}. {title}.** " + "\n\n".join(body) for i, (title, *body) in indexed_steps]
    return MarkdownText("\n\n".join([_describe_pair(formula, same), *numbered]))


def _describe_pair(formula: Formula, same: Same) -> str:
    named, factors = parse_shared_factors(formula, same), formula.factors
    common = add_outer_factors(formula, named)

    def join_names(subset: Iterable[str]) -> str:
        return join_words(escape_markdown(factor) for factor in factors if factor in subset)

    text = "Take two different responses" + (f" with the same {join_names(named)}." if named else ".")
    if common > named:
        text += f" The nesting then gives them the same {join_names(common - named)} too."
    return text + (f" They differ in {join_names(set(factors) - common)}." if len(common) < len(factors) else "")


def _format_chain(left: str, *steps: str, value: sp.Expr | None = None) -> str:
    """Return `left` = `steps` = `value` as a display equation, without repeated steps."""
    chain = list(dict.fromkeys([left, *steps]))
    end = "" if value is None else format_equality(value)
    if end.startswith("= ") and end[2:] in chain:
        end = ""
    return f"$${' = '.join(chain)} {end}".rstrip() + "$$"


def _format_result(left: str, *steps: str, value: sp.Expr) -> str:
    """Return `left` = `steps` as a display equation, followed by `value` as a decimal if it is a number."""
    if not value.is_number or value.is_Rational:
        return _format_chain(left, *steps, value=value if value.is_number else None)
    return rf"$${' = '.join([left, *steps])} \approx {format_number(value)}$$"


def _format_sum(terms: Iterable[str]) -> str:
    return " + ".join(terms) or "0"


def _format_rounded(value: sp.Expr) -> str:
    return format_number(value, 6) if value.is_number else to_latex(value)


def _format_factor(value: sp.Expr) -> str:
    needs_parentheses = value.is_negative if value.is_number else value.is_Add
    return rf"\left({_format_rounded(value)}\right)" if needs_parentheses else _format_rounded(value)


class _PairDerivation:
    """The derivation for two responses, with S = Z D Z' and V = Var(Y). A step is a title and its paragraphs."""

    def __init__(self, effects: Effects, family: Family, rows: Rows) -> None:
        self.terms, self.rows = effects, rows
        self.common = [term for term, codes in zip(effects, rows.groups, strict=False) if codes[0] == codes[1]]
        self.S = compute_latent_covariance(effects, rows)
        self.V = family.compute_covariances(rows, self.S.copy())

    def format_effects(self, i: int) -> list[str]:
        """Return the random effects of response `i`. Shared ones are boxed, and the others have a superscript."""
        symbols = []
        for effects in self.terms:
            for column, value in zip(effects.columns, self.rows.build_columns(effects.columns)[i], strict=True):
                u = f"u_{{{escape_latex(', '.join([effects.name, *column]))}}}"
                u = rf"\boxed{{{u}}}" if effects in self.common else f"{u}^{{({i + 1})}}"
                symbols.append(rf"{u} \times {_format_factor(value)}" if column else u)
        return symbols

    def format_contribution(self, effects: RandomEffects, i: int, j: int) -> tuple[str, str]:
        """Return what one grouping term adds to the covariance of rows i and j, in symbols and in values."""
        if not effects.has_slopes:
            return to_latex(effects.symbols[0, 0]), to_latex(effects.D[0, 0])
        Z = self.rows.build_columns(effects.columns)
        product = "".join(map(matrix_to_latex, (Z[i : i + 1], effects.D, Z[j : j + 1].T)))
        return f"z_{i + 1}' D_{{{escape_latex(effects.name)}}} z_{j + 1}", product

    def format_total(
        self, left: str, subset: Effects, i: int, j: int, value: sp.Expr, *residual: tuple[str, str]
    ) -> str:
        """Return `left` = the sum of what `subset` and any `residual` add to the covariance of rows i and j."""
        summands = [*(self.format_contribution(effects, i, j) for effects in subset), *residual]
        symbolic, numeric = (_format_sum(summand[k] for summand in summands) for k in (0, 1))
        # A symbolic sum equals its reordered terms, so the result is shown only for numbers and matrix products.
        return _format_chain(left, symbolic, numeric, value=value if value.is_number or "pmatrix" in numeric else None)

    def build_sharing_step(self, left: str, value: sp.Expr) -> list[str]:
        text = "They share no random effect, and different effects are independent."
        if self.common:
            names = join_words(escape_markdown(effects.name) for effects in self.common)
            has_slopes = any(effects.has_slopes for effects in self.common)
            text = f"They share the {names} {'effects' if has_slopes or self.common[1:] else 'effect'}, in the boxes. "
            if has_slopes:
                text += "Each $z$ lists what multiplies a response's effects."
            else:
                text += "Different effects are independent, so nothing else adds to the covariance."
        return ["Keep what they share", text, self.format_total(left, self.common, 0, 1, value)]

    def build_gaussian_steps(self, family: Gaussian) -> Iterator[list[str]]:
        V, sigma2 = self.V, family.sigma2
        terms = {k: [rf"\mu_{k}", *self.format_effects(k - 1), rf"\varepsilon_{k}"] for k in (1, 2)}
        responses = [_format_chain(f"Y_{k}", _format_sum(terms[k])) for k in terms]
        intro = r"Each has a fixed mean $\mu$, which does not vary, and its own residual."
        yield ["Write out both responses", intro, *responses]
        yield self.build_sharing_step(COV, V[0, 1])
        variances, inflation = [], family.residual.compute_inflation(self.rows)
        for i in (0,) if V[0, 0] == V[1, 1] else (0, 1):
            symbol = r"\sigma^2" if inflation[i] == 1 else rf"\text{{Var}}(\varepsilon_{i + 1})"
            left = r"\text{Var}(Y_1) = \text{Var}(Y_2)" if V[0, 0] == V[1, 1] else rf"\text{{Var}}(Y_{i + 1})"
            variances.append(
                self.format_total(left, self.terms, i, i, V[i, i], (symbol, to_latex(sigma2 * inflation[i])))
            )
        yield ["Find the variance", "A response shares everything with itself, its residual included.", *variances]

    def build_poisson_steps(self, family: Poisson) -> Iterator[list[str]]:
        S, V, rows = self.S, self.V, self.rows
        eta, exposure = family.read_predictor(rows)
        mu = family.compute_means(rows, S)
        has_exposure, rounded = rows.exposure is not None, [_format_rounded(mean) for mean in mu]
        rates, means, variances = [], [], []
        totals = ["T", "T"] if S[0, 0] == S[1, 1] else ["T_1", "T_2"]
        for i, T in enumerate(totals):
            k, offset = i + 1, [rf"\log E_{i + 1}"] if has_exposure else []
            terms = [*offset, rf"\eta_{k}", *self.format_effects(i)]
            rates.append(_format_chain(rf"\log \lambda_{k}", _format_sum(terms)))
            symbol, number = (f"E_{k} ", rf"{_format_factor(exposure[i])} \times ") if has_exposure else ("", "")
            rule = rf"{symbol}e^{{\eta_{k} + {T}/2}}"
            numeric = rf"{number}e^{{{to_latex(eta[i])} + {_format_factor(S[i, i])}/2}}"
            means.append(_format_chain(rf"\mu_{k}", rule, numeric, value=mu[i] if mu[i].is_number else None))
            rule = rf"\mu_{k} + \mu_{k}^2 \left(e^{{{T}}} - 1\right)"
            numeric = rf"{rounded[i]} + {rounded[i]}^2 \left(e^{{{to_latex(S[i, i])}}} - 1\right)"
            variances.append(self.format_arithmetic(rf"\text{{Var}}(Y_{k})", rule, numeric, V[i, i]))
        sums = [self.format_total(T, self.terms, i, i, S[i, i]) for i, T in enumerate(dict.fromkeys(totals))]
        intro = r"Given its rate $\lambda$, each count is Poisson. The fixed part is $\eta$"
        yield ["Write out both rates", intro + (" and the exposure is $E$." if has_exposure else "."), *rates]
        intro = r"The effects add up to a normal $u$ with variance $T$, and the mean of $e^u$ is $e^{T/2}$, not 1."
        yield ["Find the means", intro, *sums, *means]
        yield self.build_sharing_step("S", S[0, 1])
        numeric = rf"{rounded[0]} \times {rounded[1]} \times \left(e^{{{to_latex(S[0, 1])}}} - 1\right)"
        yield [
            "Use the law of total covariance",
            "Given the rates, the counts are independent, so they covary only as their rates do. "
            r"The shared effects enter $\lambda_1 \lambda_2$ twice, so its mean is $\mu_1 \mu_2 e^S$.",
            self.format_arithmetic(COV, r"\mu_1 \mu_2 \left(e^S - 1\right)", numeric, V[0, 1]),
        ]
        yield ["Find the variances", r"Poisson noise adds $\mu$ to the variance of the rate.", *variances]

    def build_binomial_steps(self, family: Binomial) -> Iterator[list[str]]:
        S, is_logit = self.S, family.link == "logit"
        terms = {k: [rf"\eta_{k}", *self.format_effects(k - 1), rf"\varepsilon_{k}"] for k in (1, 2)}
        residual = r"logistic with variance $\pi^2/3$" if is_logit else "normal with variance 1"
        intro = (
            r"A response is 1 when its latent variable $Y^*$ is above 0. The fixed part is $\eta$. Under the "
            rf"{family.link} link the residual $\varepsilon$ is {residual}."
        )
        yield [
            "Write out both latent variables",
            intro,
            *(_format_chain(f"Y_{k}^*", _format_sum(terms[k])) for k in terms),
        ]
        yield self.build_sharing_step("S", S[0, 1])
        totals, constant = ["T", "T"] if S[0, 0] == S[1, 1] else ["T_1", "T_2"], r"\pi^2/3" if is_logit else "1"
        sums = [self.format_total(T, self.terms, i, i, S[i, i]) for i, T in enumerate(dict.fromkeys(totals))]

        def format_ratio(shared: str, first: str, second: str) -> str:
            product = rf"\sqrt{{({first} + {constant})({second} + {constant})}}"
            return rf"\frac{{{shared}}}{{{f'{first} + {constant}' if first == second else product}}}"

        latent = compute_correlation(family.compute_latent_covariances(S), 0, 1)
        ratios = format_ratio("S", *totals), format_ratio(*map(to_latex, (S[0, 1], S[0, 0], S[1, 1])))
        intro = (
            r"The effects add up to a normal $u$ with variance $T$. This correlation is of the $Y^*$, not of the $Y$."
        )
        yield ["Find the latent correlation", intro, *sums, _format_result(r"\rho^*", *ratios, value=latent)]
        yield from self.build_response_scale_steps(family, totals)

    def build_response_scale_steps(self, family: Binomial, totals: list[str]) -> Iterator[list[str]]:
        """Yield the means, covariance and variances of two yes/no responses. `totals` names their latent variances."""
        S, V, eta = self.S, self.V, family.read_predictor(self.rows)[0]
        mu, means, variances = family.compute_means(self.rows, S), [], []
        for i, T in enumerate(totals):
            k, rounded = i + 1, _format_rounded(mu[i])
            if family.link == "logit":
                rules = [rf"E\left[\frac{{1}}{{1 + e^{{-(\eta_{k} + u)}}}}\right]"]
            else:
                arguments = (rf"\eta_{k}", T), (_format_rounded(eta[i]), to_latex(S[i, i]))
                rules = [rf"\Phi\left(\frac{{{fixed}}}{{\sqrt{{1 + {total}}}}}\right)" for fixed, total in arguments]
            means.append(_format_result(rf"\mu_{k}", *rules, value=mu[i]))
            numeric = [rf"{rounded} \times (1 - {rounded})"] if mu[i].is_number else []
            variances.append(
                _format_result(rf"\text{{Var}}(Y_{k})", rf"\mu_{k} (1 - \mu_{k})", *numeric, value=V[i, i])
            )
        intro = "The mean is the probability of a 1, averaged over $u$."
        if any(not mean.is_Rational for mean in mu) and family.link == "logit" and S[0, 0] != 0:
            intro += " Under the logit link this takes numerical integration."
        yield ["Find the means", intro, *means]
        rules = [r"P(Y_1 = Y_2 = 1) - \mu_1 \mu_2"]
        if S[0, 1] == 0:
            intro = "The latent variables are independent, so the responses are too."
        elif family.link == "probit" and not any(eta):
            intro = r"At $\eta = 0$ the probability that two normal variables are both above 0 has a closed form."
            rules.append(r"\frac{\arcsin \rho^*}{2\pi}")
        else:
            intro = "The probability that both latent variables are above 0 takes numerical integration."
            if V[0, 1].is_number:
                both, first, second = map(_format_rounded, (V[0, 1] + mu[0] * mu[1], *mu))
                rules.append(rf"{both} - {first} \times {second}")
        yield ["Find the covariance", intro, _format_result(COV, *rules, value=V[0, 1])]
        yield ["Find the variances", "The mean of a response that is 0 or 1 determines its variance.", *variances]

    def format_arithmetic(self, left: str, rule: str, numeric: str, value: sp.Expr) -> str:
        """Return `left` = `rule`, followed by the rounded `numeric` form if `value` is a nonzero number."""
        if not value.is_number or value == 0:
            return _format_chain(left, rule, value=value)
        return rf"$${left} = {rule} \approx {numeric} \approx {format_number(value)}$$"

    def build_correlation_step(self) -> list[str]:
        V = self.V
        if 0 in np.diag(V):
            return ["Stop there", "A response with variance 0 has no correlation."]
        value, equal = compute_correlation(V, 0, 1), V[0, 0] == V[1, 1]
        rounded = value.is_number and not all(entry.is_Rational for entry in V.flat)
        first, shared, _, second = (_format_rounded(entry) if rounded else to_latex(entry) for entry in V.flat)
        rule = r"\text{Var}(Y_1)" if equal else r"\sqrt{\text{Var}(Y_1) \text{Var}(Y_2)}"
        denominator = first if equal else rf"\sqrt{{\left({first}\right) \left({second}\right)}}"
        rule, numeric = rf"\frac{{{COV}}}{{{rule}}}", rf"\frac{{{shared}}}{{{denominator}}}"
        if rounded:
            line = self.format_arithmetic(CORR, rule, numeric, value)
        elif value.has(LogitMean, LogitCovariance, ProbitCovariance, sp.erfc):
            line = _format_chain(CORR, rule)
        else:
            line = _format_chain(CORR, rule, numeric, value=value if value.is_number else None)
        return ["Divide", "The correlation is the covariance over the product of the standard deviations.", line]
