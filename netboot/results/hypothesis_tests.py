"""The tests of linear hypotheses that results offer."""

from typing import TYPE_CHECKING, Any

import numpy as np

from netboot._util.arrays import Floats
from netboot._util.checks import check_choice
from netboot.inference.constraints import Constraint, constrain, read_covariance, read_hypotheses
from netboot.inference.record import Record

if TYPE_CHECKING:
    from statsmodels.stats.contrast import ContrastResults


class HypothesisTests:
    """The methods of `BootstrapResults` that follow statsmodels' `t_test` and `wald_test`."""

    record: Record

    def t_test(
        self,
        r_matrix: Any = None,
        cov_p: Any = None,
        use_t: bool | None = None,
        *,
        hypotheses: Any = None,
    ) -> "ContrastResults":
        """Test each linear equation. A test of one term agrees with its default interval.

        Parameters
        ----------
        r_matrix, hypotheses : str, list of str, array_like or (array_like, array_like)
            Under either name: equations such as ``"transitivity = 0.3"``, or the R and q of
            R θ = q.
        cov_p : array_like, optional
            A covariance of the estimates to use in place of the fit's, for plain normal tests.
        use_t : bool, optional
            Give each statistic as a t on its own degrees of freedom, and not as a normal score.
            The p-values are the same, since both allow for those degrees of freedom.

        Examples
        --------
        >>> import netboot as nb
        >>> res = nb.NetworkBootstrap(nb.simulate.rdpg(200, rng=0)).fit(rng=0)
        >>> bool(res.t_test("transitivity = 0.5").pvalue < 0.001)
        True
        """
        from netboot.results.contrasts import TTestResults

        check_choice("use_t", use_t, (None, True, False))
        return TTestResults(self._constraints(r_matrix, hypotheses, cov_p)[0], bool(use_t))

    def wald_test(
        self,
        r_matrix: Any = None,
        cov_p: Any = None,
        invcov: Any = None,
        use_f: bool | None = None,
        df_constraints: int | None = None,
        scalar: bool = True,
        *,
        hypotheses: Any = None,
    ) -> "ContrastResults":
        """Test linear equations jointly, by χ².

        Parameters
        ----------
        r_matrix, hypotheses, cov_p
            As for `t_test`.
        invcov : array_like, optional
            The inverse covariance of the equations' left sides, in place of the fit's.
        use_f : bool, optional
            Give χ² over its degrees of freedom, as an F. The p-value is the same: each term's own
            degrees of freedom are already allowed for, so those of the denominator are infinite.
        df_constraints : int, optional
            The degrees of freedom, in place of the number of independent equations.
        scalar : bool
            Accepted as in statsmodels. The statistic is always a number.

        Examples
        --------
        >>> import netboot as nb
        >>> res = nb.NetworkBootstrap(nb.simulate.rdpg(200, rng=0)).fit(rng=0)
        >>> bool(res.wald_test("density = 0.16, transitivity = 0.25").pvalue > 0.05)
        True
        """
        from netboot.results.contrasts import wald_test

        check_choice("use_f", use_f, (None, True, False))
        constraints, correlation = self._constraints(r_matrix, hypotheses, cov_p)
        return wald_test(constraints, correlation, invcov, bool(use_f), df_constraints)

    def _constraints(
        self, r_matrix: Any, hypotheses: Any, cov_p: Any
    ) -> tuple[list[Constraint], Floats]:
        """The equations, and the correlation between their left sides."""
        if (r_matrix is None) == (hypotheses is None):
            raise ValueError('Cannot read the hypothesis. Give it once, as in "density = 0.1".')
        names, rows = self.record.names, self.record.select()
        matrix, constants = read_hypotheses(hypotheses if r_matrix is None else r_matrix, names)
        if cov_p is None:
            covariance = self.record.covariance(matrix)
        else:
            covariance = matrix @ read_covariance("cov_p", cov_p, names) @ matrix.T
        errors = np.sqrt(covariance.diagonal().clip(0))
        constraints = [
            constrain(row, constant, rows, error, is_plain=cov_p is not None)
            for row, constant, error in zip(matrix, constants, errors, strict=True)
        ]
        errors[errors == 0] = 1.0
        correlation = covariance / np.outer(errors, errors)
        np.fill_diagonal(correlation, 1.0)
        return constraints, correlation
