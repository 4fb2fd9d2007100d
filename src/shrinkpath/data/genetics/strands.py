"""Which strand a cohort has its A/T and C/G variants on, which their own alleles cannot tell."""

import numpy as np

from shrinkpath.arrays import Flags, Floats

DECISIVE = 10  # the log of the likelihood ratio from which a frequency speaks for one allele
LEAST_DRIFT = 0.01  # the Fst between any two cohorts, which also allows for their shares of cases
USUAL_DRIFT = 0.05  # the Fst where no variant is there to measure it
MOST_DISSENT = 0.05  # the share of decisive frequencies that may contradict a cohort's one strand


def reversal_evidence(
    trained: Floats, found: Floats, alleles: Floats, trained_alleles: int, certain: Flags
) -> Floats:
    """For each variant, the log of the likelihood ratio for `found` being the other allele's frequency.

    Frequencies differ between populations, so a large cohort is worth no more than 1 / Fst alleles. The
    variants whose alleles are `certain` measure that difference.

    Args:
        trained: The frequency in training, among `trained_alleles`.
        found: That in the cohort, among the `alleles` called there. NaN if there is none.
    """
    trained, certain = trained.clip(0.01, 0.99), certain & ~np.isnan(found)
    squares, variances = ((found - trained) ** 2)[certain], (trained * (1 - trained))[certain]
    # One more variant, of frequency 1/2 and the usual drift, steadies the estimate from a few.
    measured = (squares.sum() + USUAL_DRIFT / 4) / (variances.sum() + 1 / 4)
    spread = np.maximum(measured, 1 / alleles.clip(1) + 1 / trained_alleles + LEAST_DRIFT)
    return np.nan_to_num((1 - 2 * found) * np.log(trained / (1 - trained)) / spread)


def cohort_strand(flipped: Flags, labelled_alike: bool, evidence: Floats) -> str | None:
    """The whole cohort's strand, "same" or "other". None if its strands are mixed, or nothing tells.

    Args:
        flipped: For each shared variant whose alleles tell its strand, whether it is on the other.
        labelled_alike: Whether the ambiguous variants all have the alleles of training, in the same order.
        evidence: For the ambiguous variants, as `reversal_evidence` gives it.
    """
    if len(flipped):
        return "other" if flipped.all() else None if flipped.any() else "same"
    if labelled_alike:
        return "same"
    return None if abs(evidence.sum()) <= DECISIVE else "other" if evidence.sum() > 0 else "same"


def variant_strands(strand: str | None, evidence: Floats) -> tuple[Flags, Flags]:
    """For each ambiguous variant: whether its strand is known, and whether that is the other one.

    Tools that align cohorts by their labels flip all variants but these. So where many frequencies
    contradict the cohort's strand, it vouches for none of them.
    """
    decisive, flipped = abs(evidence) > DECISIVE, evidence > 0
    if strand is None:
        return decisive, flipped
    dissent = decisive & (flipped != (strand == "other"))
    is_trusted = dissent.sum() <= MOST_DISSENT * decisive.sum()
    return (decisive | is_trusted) & ~dissent, np.full(len(evidence), strand == "other")
