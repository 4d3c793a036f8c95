"""Every selector and model, with default settings apart from a count, a seed and a budget.

A key starts with the package, so ``pytest tests/awkward -k search`` runs one package's part.
"""

from fslib import causal, embedded, filters, models, search
from tests.awkward.problems import PLANTED

K = len(PLANTED)


def climb(walk):
    """A user's own strategy: add the best feature, K times."""
    subset = ()
    for _ in range(K):
        subset = walk.move(walk.best(walk.additions(subset)))


def methods(quantity):
    """Return the methods by name. Wrappers get a regressor if the target is a quantity."""
    ridge = models.Ridge() if quantity else models.RidgeClassifier()
    count, seed = {"n_features_to_select": K}, {"random_state": 0}
    listed = [
        filters.Significant(**count),
        filters.Probe("f_statistic", n_probes=200, **count, **seed),
        filters.Relief(K),
        filters.ReliefF(K),
        filters.Simba(K, **seed),
        filters.CMIM(K),
        filters.MRMR(K),
        filters.GramSchmidt(K),
        filters.EliminateDistracters(K),
        filters.HSICLasso(K, **seed),
        filters.Knockoffs(fdr=1 / K, **seed),  # it keeps nothing or at least 1 / fdr
        filters.Weigh(),
        search.Forward(ridge, **count),
        search.Backward(ridge, **count),
        search.FloatingForward(ridge, **count),
        search.FloatingBackward(ridge, **count),
        search.PlusTakeAway(ridge, **count),
        search.Beam(ridge, **count),
        search.Exhaustive(ridge, **count),
        search.Annealing(ridge, n_steps=150, **count, **seed),
        search.Genetic(ridge, population=12, generations=8, **count, **seed),
        search.Search(ridge, climb, **count),
        search.NestedSubsets(ridge, filters.Rank("f_statistic"), **count),
        search.StabilitySelection(**seed),
        embedded.RFE(**count),
        embedded.L0SVM(K),
        embedded.L1SVM(K),
        embedded.ConcaveSVM(K),
        embedded.ScalingFactors(**count),
        embedded.TreeSelector(K),
        causal.MarkovBlanket(alpha=0.01),
        models.SVC(),
        models.Bias(models.RidgeClassifier()),
        models.ConvNet(shape=(2, 3), n_filters=(8,), filter_size=3, **seed),
        models.GradientDescent(**seed),
        models.Hebb(),
        models.KernelRidge(),
        models.KernelRidgeClassifier(),
        models.MixtureClassifier(**seed),
        models.NaiveBayes(),
        models.NeuralNet(**seed),
        models.Ridge(),
        models.RidgeClassifier(),
    ]
    named = {f"{m.__module__.split('.')[1]}.{type(m).__name__}": m for m in listed}
    return named | {f"filters.Rank.{name}": filters.Rank(name, K) for name in filters.CRITERIA}
