"""How close to zero an algebraic number can be without being zero.

Liouville's inequality: a nonzero algebraic number of degree at most D and logarithmic Weil height
at most h has absolute value at least 2^(-D*h). Heights, here in bits, obey

    h(p/q) = log2 max(|p|, |q|)         h(a*b), h(a/b) <= h(a) + h(b)
    h(a^r) = |r| h(a), r rational       h(a1 + ... + an) <= h(a1) + ... + h(an) + log2 n

and a root of an integer polynomial has height at most log2 of the sum of the coefficients' sizes.
The degree is at most the product of the degrees of the distinct roots that are taken.
"""

from math import ceil, lcm

from boundcheck.logic.terms import Op, Term, subterms


def separation_bits(term: Term, limit: int) -> int | None:
    """A number b such that this closed, defined term is 0 or at least 2^-b in absolute value.

    None if the term is not built from numbers by arithmetic and roots, or b is over the limit.
    """
    heights: dict[Term, int] = {}
    degree = 1
    for node in subterms(term):
        height = sum(heights[arg] for arg in node.args)
        match node:
            case Term(Op.NUMBER):
                height = max(abs(node.value.numerator), node.value.denominator).bit_length()
            case Term(Op.NEG | Op.MUL | Op.DIV):
                pass
            case Term(Op.ADD, parts):
                height += (len(parts) - 1).bit_length()
            case Term(Op.SQRT):
                height = (height + 1) // 2
                degree *= 2
            case Term(Op.POW, (base, exponent)) if exponent.op is Op.NUMBER:
                height = ceil(heights[base] * abs(exponent.value))
                degree *= exponent.value.denominator
            case Term(Op.ROOT, (_, *parts)) if all(part.op is Op.NUMBER for part in parts):
                scale = lcm(*(part.value.denominator for part in parts))
                height = int(sum(abs(part.value) * scale for part in parts)).bit_length()
                degree *= len(parts) - 1
            case _:
                return None
        if degree * height > limit:
            return None
        heights[node] = height
    return degree * heights[term]
