(** The functions that statements use, besides those of the standard library.
    With the statements themselves, this is all that a reader must check. *)

Require Export Reals.
Open Scope R_scope.

Definition floor (x : R) : R := IZR (Int_part x).
Definition ceil (x : R) : R := - floor (- x).

(** [x ** y] is defined if x > 0, if x = 0 and y >= 0, or if x < 0 and y is an integer. *)
Definition power (x y : R) : R :=
  if Rlt_dec 0 x then Rpower x y
  else if Req_EM_T (floor y) y then powerRZ x (Int_part y) else 0.
Infix "**" := power (at level 30, right associativity) : R_scope.

Definition log2 (x : R) : R := ln x / ln 2.
Definition log10 (x : R) : R := ln x / ln 10.

(** These two are defined at natural numbers. *)
Definition factorial (n : R) : R := INR (fact (Z.to_nat (Int_part n))).
Definition binom (n k : R) : R :=
  if Rle_dec k n then factorial n / (factorial k * factorial (n - k)) else 0.
