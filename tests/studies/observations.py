"""Coverage and level on networks that are made from groups or events.

python -m tests.studies.observations [conditional] [population] [halves] [tests]
    [--only SCENARIO ...] [--trials 200] [--bootstrap]

With --bootstrap, the intervals are the percentiles of the usual bootstrap of observations.
"""

import argparse
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import expit

import netboot as nb
from tests.studies.scenarios import DATA
from tests.tables import print_header, print_row

WHOLE = ["density", "transitivity", "mean_strength", "avg_path_length"]
BY_VERTEX = ["degree", "strength", "betweenness"]


def effects(people, groups, n, count, size, n_communities=1, index="count"):
    """Each individual joins each group with the product of their effects as its probability."""
    activity, community = people.gamma(3, 1 / 3, n), people.integers(n_communities, size=n)
    appeal, home = groups.gamma(4, 1 / 4, count), groups.integers(n_communities, size=count)
    affinity = np.where(home[:, None] == community, 8.0, 1.0) * n_communities / (n_communities + 7)
    chances = np.outer(appeal, activity) * affinity * size / n
    network = nb.Network.from_groups(groups.random((count, n)) < chances, index=index)
    return network.with_data(pd.DataFrame({"community": community}))


def logistic(people, groups):
    """Effects add on the log odds, which is exactly the null of the data-stream permutation."""
    chances = expit(groups.normal(-1.6, 0.6, (30, 1)) + people.normal(0, 0.6, 80))
    return nb.Network.from_groups(groups.random(chances.shape) < chances)


@cache
def wytham():
    return pd.read_csv(DATA / "wytham-flocks.csv", index_col=0).to_numpy()


@cache
def hospital():
    names = ["time", "a", "b", "role_a", "role_b"]
    contacts = pd.read_csv(DATA / "hospital_contacts.dat.gz", sep="\t", names=names)
    contacts = contacts.assign(hour=contacts["time"] // 3600)[["a", "b", "hour"]]
    return nb.Network.from_edgelist(contacts, directed=False, observation="hour")


def of_observations(observations):
    return nb.Network.from_graph(observations.graph, observations=observations)


def flocks(people, groups):
    rows, columns = groups.integers(347, size=120), people.integers(151, size=80)
    return nb.Network.from_groups(wytham()[rows][:, columns], index="simple-ratio")


def hours(people, groups):
    observations = hospital().observations
    drawn = observations.take(groups.integers(len(observations), size=40))
    return of_observations(drawn.among(people.integers(75, size=60)))


# Each takes one generator for the individuals, and another for the observations.
SCENARIOS = {
    "100 groups of 5": partial(effects, n=60, count=100, size=5),
    "300 groups of 3": partial(effects, n=80, count=300, size=3, index="half-weight"),
    "30 groups of 15": partial(effects, n=80, count=30, size=15),
    "communities": partial(effects, n=60, count=100, size=5, n_communities=4),
    "thin": partial(effects, n=25, count=10, size=5),
    "logistic": logistic,
    "flocks": flocks,
    "hours": hours,
}


def fit(network, terms, rng, **options):
    model = nb.NetworkBootstrap(network, terms)
    return model.fit(**{"n_boot": 200, "rng": rng, "n_jobs": 1, "progress": False} | options)


def coverage(draw, terms, target, n_trials, is_bootstrap=False):
    """By term, the coverage and the width; for a per-vertex term, also that of its top three."""
    rng = np.random.default_rng(0)
    values = pd.DataFrame([nb.evaluate(draw(rng), terms) for _ in range(max(5 * n_trials, 500))])
    truth, spread, trials = values.mean(), values.std(), []
    method, form = ("observations", ("percentile", "bootstrap")) if is_bootstrap else ("auto", ())
    for _ in range(n_trials):
        results = fit(draw(rng), terms, rng, target=target, method=method)
        lower, upper = results.conf_int(0.05, *form).T.to_numpy()
        trial = pd.DataFrame({"covers": (lower <= truth) & (truth <= upper)})
        trial["width"] = ((upper - lower) / (3.92 * spread)).where(spread > 0)
        trial["term"] = trial.index.str.partition("[").get_level_values(0)
        rank = results.params.groupby(trial["term"]).rank(method="first", ascending=False)
        trials.append(trial.assign(top=trial["covers"].where(rank <= 3).astype(float)))
    by_term = pd.concat(trials).groupby("term", sort=False)
    return by_term.agg({"covers": "mean", "width": "median", "top": "mean"})


def print_coverage(options, target, terms):
    print_header(target, *(f"`{term}`" for term in terms))
    for name in options.only:

        def draw(rng, name=name):
            return SCENARIOS[name](
                np.random.default_rng(1) if target == "conditional" else rng, rng
            )

        table = coverage(draw, terms, target, options.trials, options.bootstrap)
        print_row(
            name,
            *(
                f"{row.covers:.3f} ({row.width:.2f})"
                + f"; {row.top:.2f}" * (row.Index in BY_VERTEX)
                for row in table.itertuples()
            ),
        )


def conditional(options):
    print_coverage(options, "conditional", WHOLE + BY_VERTEX)


def population(options):
    print_coverage(options, "population", WHOLE)


def halves(options):
    """How often two random halves of real observations differ at the 5% level."""
    terms, rng = WHOLE[:3], np.random.default_rng(0)
    print_header("halves of", "test", *(f"`{term}`" for term in terms), "`strength`")
    for name, network in (("flocks", nb.Network.from_groups(wytham())), ("hours", hospital())):
        rejections, size = {"conditional": [], "population": []}, network.n_observations // 2
        for _ in range(options.trials):
            order = rng.permutation(network.n_observations)[: 2 * size].reshape(2, size)
            parts = [of_observations(network.observations.take(each)) for each in order]
            for target, own in rejections.items():
                tested = terms + ["strength"] * (target == "conditional")
                fits = [fit(part, tested, rng, target=target, n_boot=100) for part in parts]
                own.append(nb.two_sample_test(*fits, paired=True).pvalues < 0.05)
        for target, own in rejections.items():
            rates = pd.DataFrame(own).mean()
            by_vertex = f"{rates.iloc[3:].mean():.3f}" if len(rates) > 3 else ""
            print_row(name, f"paired, {target}", *(f"{r:.3f}" for r in rates[terms]), by_vertex)


def tests(options):
    """The level of tests of an unrelated attribute, and their power for the communities.

    The null of `null_test`, which is applied to transitivity, is false where there are communities.
    """
    rng = np.random.default_rng(0)
    columns = ["`homophily`", "logit", "linear", "slope of `nodecov`", "`null_test`"]
    print_header("scenario", "attribute", *columns)
    for name in options.only:
        for attribute in ["coin"] + ["community"] * (name == "communities"):
            rejections = []
            for _ in range(options.trials):
                network = SCENARIOS[name](rng, rng)
                n = network.n_nodes
                data = {"coin": rng.integers(2, size=n), "x": rng.normal(size=n)}
                network = network.with_data(pd.DataFrame(data))
                term, sides = f"homophily({attribute})", f" ~ nodematch({attribute}) + nodecov(x)"
                logit, linear = (
                    nb.DyadicRegression(network, left + sides).fit(rng, n_boot=50).pvalues
                    for left in ("tie", "weight")
                )
                pvalues = [fit(network, term, rng, n_boot=50).pvalues.item()]
                pvalues += [logit.iloc[1], linear.iloc[1], linear.iloc[2], np.nan]
                if network.observations.members is not None:
                    test = nb.null_test(network, "transitivity", n_draws=79, rng=rng, n_jobs=1)
                    pvalues[-1] = test.pvalues.item()
                rejections.append(np.where(np.isnan(pvalues), np.nan, np.less_equal(pvalues, 0.05)))
            print_row(name, attribute, *(f"{rate:.3f}" for rate in np.mean(rejections, axis=0)))


def main():
    parts = {part.__name__: part for part in (conditional, population, halves, tests)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--only", nargs="+", default=list(SCENARIOS))
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--bootstrap", action="store_true")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
