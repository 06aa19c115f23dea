"""The results of a regression."""

import numpy as np
import pandas as pd

from netboot.results.fit_results import FitResults


class RegressionResults(FitResults):
    """Estimates, standard errors, intervals and tests for the coefficients of a regression.

    Examples
    --------
    >>> import networkx as nx
    >>> import netboot as nb
    >>> res = nb.DyadicRegression(nx.karate_club_graph(), "tie ~ nodematch(club)").fit(rng=0)
    >>> list(res.standard_errors)
    ['netboot', 'independent', 'sandwich']
    """

    @property
    def standard_errors(self) -> pd.DataFrame:
        """`bse`, beside those of a GLM of independent pairs and of the dyadic sandwich."""
        usual = {name: self.record.diagnostic(name) for name in ("independent", "sandwich")}
        return pd.DataFrame({"netboot": self.bse, **usual})

    def odds_ratios(self, alpha: float = 0.05) -> pd.DataFrame:
        """For a logit, each coefficient's exponential, with its interval and p-value.

        Parameters
        ----------
        alpha : float
            Significance level. The default, 0.05, gives 95% intervals.

        Examples
        --------
        >>> import networkx as nx
        >>> import netboot as nb
        >>> res = nb.DyadicRegression(nx.karate_club_graph(), "tie ~ nodematch(club)").fit(rng=0)
        >>> float(res.odds_ratios().loc["nodematch('club')", "ratio"].round(2))
        8.26
        """
        return self._ratios("logit", alpha)

    def rate_ratios(self, alpha: float = 0.05) -> pd.DataFrame:
        """For a Poisson regression, each coefficient's exponential, with its interval and p-value.

        Parameters
        ----------
        alpha : float
            Significance level. The default, 0.05, gives 95% intervals.

        Examples
        --------
        >>> import networkx as nx
        >>> import netboot as nb
        >>> formula = "weight ~ nodematch(club)"
        >>> model = nb.DyadicRegression(nx.karate_club_graph(), formula, family="poisson")
        >>> list(model.fit(rng=0).rate_ratios())
        ['ratio', 'lower', 'upper', 'pvalue']
        """
        return self._ratios("poisson", alpha)

    def _ratios(self, family: str, alpha: float) -> pd.DataFrame:
        if (own := self.record.info.family) != family:
            raise ValueError(
                f"These ratios are for family={family!r}, and the fit's is {own!r}. A logit has "
                "odds_ratios(), and a Poisson regression has rate_ratios()."
            )
        table = self.summary_frame(alpha).rename(columns={"estimate": "ratio"})
        return np.exp(table[["ratio", "lower", "upper"]]).assign(pvalue=table["pvalue"])
