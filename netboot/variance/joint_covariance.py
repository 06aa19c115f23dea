"""One correlation matrix for terms whose standard errors come from different methods."""

from collections.abc import Sequence

import numpy as np

from netboot._util.arrays import Floats

# A combination of counts whose singular value is under this share of the largest is collinear.
_COLLINEAR = 1e-4
# A residual keeps at least this share of its jackknife variance, since a joint test suffers more
# from an overstated correlation than from an understated one.
_MIN_RESIDUAL = 2 / 3


def joint_loadings(
    influences: Floats, errors: Floats, is_count: Sequence[bool], count_loadings: Floats | None
) -> Floats:
    """A matrix F with the terms' covariance in FᵀF. `influences` has a column for each term.

    Influence alone counts edge noise twice, which dilutes correlations. The counts' covariance is
    known without that, and `count_loadings` holds it. So each other term is split into what the
    counts explain of its influence, and a residual that makes up the rest of its variance.
    """
    if count_loadings is None:
        return influences
    counts = np.asarray(is_count)
    lengths = np.linalg.norm(influences[:, counts], axis=0)
    lengths[lengths == 0] = 1.0
    basis = influences[:, counts] / lengths
    slopes = np.linalg.lstsq(basis, influences, rcond=_COLLINEAR)[0]
    explained = count_loadings / lengths @ slopes
    explained[:, counts] = count_loadings
    residuals = (influences - basis @ slopes) * ~counts
    squares = np.sum(residuals**2, axis=0)
    missing = errors**2 - np.sum(explained**2, axis=0)
    shares = np.divide(missing, squares, out=np.ones_like(squares), where=squares > 0)
    return np.vstack([explained, residuals * np.sqrt(shares.clip(_MIN_RESIDUAL, 1))])
