"""Laws that hold always, or only under conditions that a careless checker would forget."""

from functools import cache
from typing import Final

from boundcheck.language import read_formula
from boundcheck.logic.terms import Term

# a, b and c stand for any terms, and m and n for integer ones.
_LAWS: Final = """
a/a = 1; a*(b/a) = b; 1/(1/a) = a; 1/a + 1/b = (a + b)/(a*b); (a^2 - b^2)/(a - b) = a + b
a/(a + 1) = 1 - 1/(a + 1); 1/a > 0; 1/a^2 > 0; a/b <= a; a*b >= a; a + 1/a >= 2; a^2 > 0
a^2 + b^2 >= 2*a*b; a^3 >= a; (a + b)^2 <= 2*a^2 + 2*b^2; a*b != 0; 0*a = 0; a - a = 0
sqrt(a^2) = a; sqrt(a^2) = abs(a); sqrt(a)^2 = a; sqrt(a*b) = sqrt(a)*sqrt(b)
sqrt(a/b) = sqrt(a)/sqrt(b); sqrt(a^2*b) = a*sqrt(b); sqrt(a + b) <= sqrt(a) + sqrt(b)
sqrt(a*b) <= (a + b)/2; sqrt(a) <= a; sqrt(a^3) = a*sqrt(a); (a^3)^(1/3) = a; sqrt(a) > 0
a^0 = 1; 0^a = 0; a^b > 0; a^b >= 0; a^b*a^c = a^(b + c); (a^b)^c = a^(b*c); a^b <= a
(a*b)^c = a^c*b^c; a^b = exp(b*ln(a)); a^(-b) = 1/a^b; (1 + a)^b >= 1 + a*b; a^(2*n) >= 0
(-1)^n <= 1; (-a)^n = a^n; 2^n >= n + 1; m^n >= m; floor(m^n) = m^n; (a^2)^(-1/2) = 1/a
ln(a*b) = ln(a) + ln(b); ln(a/b) = ln(a) - ln(b); ln(a^2) = 2*ln(a); ln(a^b) = b*ln(a)
ln(a^2) = 2*ln(abs(a)); ln(exp(a)) = a; exp(ln(a)) = a; ln(a) <= a - 1; ln(a) < a - 1
ln(1 + a) >= a/(1 + a); ln(1 + a) >= a - a^2/2; a*ln(a) >= -1/e; ln(a) <= 2*sqrt(a)
log2(a) >= ln(a); 2^log2(a) = a; log10(10*a) = 1 + log10(a); exp(a + b) = exp(a)*exp(b)
exp(a) >= 1 + a; exp(a) > 1 + a; exp(a) <= 1 + a + a^2; exp(a) <= 1/(1 - a)
exp(a/(a + 1)) = e*exp(-1/(a + 1)); exp(b*(b/a)^(-3/2)) >= 1; (1 + 1/a)^a <= e
abs(a) = a; abs(a*b) = abs(a)*abs(b); abs(a + b) <= abs(a) + abs(b); abs(a)^3 = a^3
abs(1/a) = 1/abs(a); abs(a) > 0; max(a, b) <= a + b; max(a, b) + min(a, b) = a + b
c*max(a, b) = max(c*a, c*b); min(a, b)^2 <= a^2; max(a, b, c) >= (a + b + c)/3
floor(a) <= a; floor(a) < a; ceil(a) < a + 1; ceil(a) <= 2*a; floor(-a) = -ceil(a)
floor(a + b) = floor(a) + floor(b); floor(a + n) = floor(a) + n; floor(n*a) = n*floor(a)
floor(n/2) + ceil(n/2) = n; n^2 >= n; n^2 >= 1; m < n implies m + 1 <= n; 2*m != 2*n + 1
sin(a) <= a; sin(a) >= 0; sin(a)^2 + cos(a)^2 = 1; cos(a) >= 1 - a^2/2; sin(-a) = sin(a)
sin(a + pi/2) = cos(a); cos(a + n*pi) = cos(a); sin(a)/a <= 1; sin(2*a) = 2*sin(a)*cos(a)
cosh(a) <= exp(a^2/2); sinh(a) >= a; tanh(a) <= a; cosh(a)^2 - sinh(a)^2 = 1; tanh(a) < 1
factorial(n + 1) = (n + 1)*factorial(n); factorial(n) >= n; factorial(n) <= n^n
factorial(a) >= 1; binom(n, 2) = n*(n - 1)/2; binom(n, m) <= 2^n; binom(n, m) >= 1
binom(n, m) = binom(n, n - m); a < b implies 1/b < 1/a; a <= b implies a^2 <= b^2
a <= b implies a*c <= b*c; a <= b implies a^c <= b^c; b <= c implies a^b <= a^c
a < b implies ln(a) < ln(b); a*b = a*c implies b = c; a^2 = b^2 implies a = b
a < b implies floor(a) < floor(b); a*b > 0 implies a > 0; a = 0 or b/a*a = b
0*ln(a) = 0; ln(a) - ln(a) = 0; abs(1/a) >= 0; sqrt(a) < sqrt(a) + 1; exp(a^b) > 0
"""


@cache
def laws() -> list[Term]:
    texts = _LAWS.strip().replace("\n", ";").split(";")
    return [read_formula(text).term for text in texts]
