(** The kernel's rule [stirling]: Robbins's bounds on the factorial.

    A series for the logarithm shows how the error changes from n to n + 1, and Wallis's integrals
    show that it tends to 0. *)

Require Import Lra Lia Psatz.
From Boundcheck Require Rules.
From Boundcheck Require Import Slopes.

Lemma rises f a b (P : R -> Prop) : a < b ->
  (forall x, a <= x <= b -> { l | slope f x l /\ (a < x < b -> P l) }) ->
  exists l, P l /\ f b - f a = l * (b - a).
Proof.
  intros L D.
  assert (S : forall x, a < x < b -> { l | slope f x l }).
  { intros x X. destruct (D x) as (l & ? & _); [lra | now exists l]. }
  destruct (MVT f id a b S (fun x _ => derivable_pt_id x) L) as (x & X & E).
  - intros x (l & ?%slope_continuous & _)%D. easy.
  - intros. apply derivable_continuous_pt, derivable_pt_id.
  - destruct (D x) as (l & F & ?); [lra |]. exists l. split; [auto |].
    rewrite derive_pt_id, (derive_pt_eq_0 _ _ _ _ F) in E. unfold id in E. lra.
Qed.

(** * One step *)

Lemma logarithm_series t : 0 < t < 1 ->
  2 * t + 2 * t ^ 3 / 3 < ln (1 + t) - ln (1 - t) < 2 * t + 2 * t ^ 3 / (3 * (1 - t * t)).
Proof.
  intro T. split.
  - destruct (rises (fun x => ln (1 + x) - ln (1 - x) - 2 * x - 2 * x ^ 3 / 3) 0 t (Rlt 0))
      as (l & ? & E); [easy | | rewrite Rplus_0_r, Rminus_0_r in E; nra].
    intros x X. exists (2 * x ^ 4 / (1 - x * x)). split; [derive; simpl; try field; nra |].
    intro. pose proof (pow_lt x 4). apply Rdiv_lt_0_compat; nra.
  - destruct (rises (fun x => 2 * x + 2 * x ^ 3 / (3 * (1 - x * x)) - ln (1 + x) + ln (1 - x)) 0 t (Rlt 0))
      as (l & ? & E); [easy | | rewrite Rplus_0_r, Rminus_0_r, (pow_i 3) in E by lia; nra].
    intros x X. exists (4 * x ^ 4 / (3 * (1 - x * x) ^ 2)). assert (0 < 1 - x * x) by nra.
    split; [derive; simpl; try field; lra |].
    intro. pose proof (pow_lt x 4). apply Rdiv_lt_0_compat; nra.
Qed.

Lemma step_bounds x : x >= 1 ->
  1 / (12 * x + 1) - 1 / (12 * (x + 1) + 1) < (x + 1 / 2) * (ln (x + 1) - ln x) - 1
  < 1 / (12 * x) - 1 / (12 * (x + 1)).
Proof.
  intro X. set (t := / (2 * x + 1)). assert (T : t * (2 * x + 1) = 1) by (unfold t; field; lra).
  assert (0 < t) by nra. destruct (logarithm_series t) as [A B]; [nra |].
  replace (ln (1 + t) - ln (1 - t)) with (ln (x + 1) - ln x) in *.
  - apply (Rmult_lt_compat_l (x + 1 / 2)) in A, B; try lra. split.
    + replace (_ * (2 * t + _)) with (1 + 1 / (12 * x + 1) - 1 / (12 * (x + 1) + 1)
        + (24 * x - 23) / (3 * (2 * x + 1) * (2 * x + 1) * (12 * x + 1) * (12 * x + 13))) in A
        by (unfold t; field; lra).
      set (rest := (24 * x - 23) / _) in A. enough (0 < rest) by lra.
      apply Rdiv_lt_0_compat; [| repeat apply Rmult_lt_0_compat]; lra.
    + replace (_ * (2 * t + _)) with (1 + 1 / (12 * x) - 1 / (12 * (x + 1))) in B
        by (unfold t; field; nra).
      lra.
  - replace (1 + t) with (2 * t * (x + 1)) by lra. replace (1 - t) with (2 * t * x) by lra.
    rewrite !(ln_mult (2 * t)); lra.
Qed.

(** * Wallis's integrals, of the powers of the sine from 0 to pi/2 *)

Fixpoint primitive n x :=
  match n with
  | 0%nat => x
  | 1%nat => - cos x
  | S (S m) => ((INR m + 1) * primitive m x - sin x ^ S m * cos x) / (INR m + 2)
  end.

Lemma primitive_slope n x : slope (primitive n) x (sin x ^ n).
Proof.
  enough (slope (primitive n) x (sin x ^ n) /\ slope (primitive (S n)) x (sin x ^ S n)) by easy.
  induction n as [| n [A B]]; split; try easy.
  1, 2: simpl; derive; ring.
  change (primitive (S (S n)))
    with (fun x => ((INR n + 1) * primitive n x - sin x ^ S n * cos x) / (INR n + 2)).
  pose proof (pos_INR n). derive; [lra |]. rewrite S_INR. cbn [pred pow].
  assert (C : cos x * cos x = 1 - sin x * sin x) by apply cos2. field [C]. lra.
Qed.

Definition wallis n := primitive n (PI / 2) - primitive n 0.

Lemma wallis_0 : wallis 0 = PI / 2.
Proof. unfold wallis. simpl. ring. Qed.

Lemma wallis_step n : wallis (S (S n)) = (INR n + 1) / (INR n + 2) * wallis n.
Proof.
  unfold wallis. cbn [primitive pow]. rewrite cos_PI2, sin_0. pose proof (pos_INR n). field. lra.
Qed.

Lemma wallis_falls n : wallis (S n) <= wallis n.
Proof.
  pose proof PI_RGT_0.
  destruct (rises (fun x => primitive n x - primitive (S n) x) 0 (PI / 2) (Rle 0)) as (l & ? & E);
    [lra | | unfold wallis; nra].
  intros x X. eexists. split; [apply slope_sub; apply primitive_slope |]. intros _.
  pose proof (SIN_bound x). assert (0 <= sin x ^ n) by (apply pow_le, sin_ge_0; lra). simpl. nra.
Qed.

Lemma wallis_product n : (INR n + 1) * wallis n * wallis (S n) = PI / 2.
Proof.
  induction n as [| n IH]; [unfold wallis; simpl; rewrite cos_PI2, cos_0; ring |].
  rewrite wallis_step, S_INR, <- IH. pose proof (pos_INR n). field. lra.
Qed.

Definition ln_fact n := ln (INR (fact n)).

Lemma ln_fact_step n : ln_fact (S n) = ln (INR n + 1) + ln_fact n.
Proof.
  unfold ln_fact. rewrite fact_simpl, mult_INR, S_INR. pose proof (pos_INR n).
  apply ln_mult; [lra | apply INR_fact_lt_0].
Qed.

Lemma wallis_even n :
  wallis (n + n) = PI / 2 * exp (ln_fact (n + n) - 2 * ln_fact n - 2 * INR n * ln 2).
Proof.
  induction n as [| n IH].
  - unfold ln_fact. simpl. rewrite wallis_0, ln_1. replace (_ - _ - _) with 0 by ring.
    rewrite exp_0. ring.
  - replace (S n + S n)%nat with (S (S (n + n))) by lia. pose proof (pos_INR n).
    rewrite wallis_step, IH, !ln_fact_step, !S_INR, plus_INR. set (e := _ - _ - 2 * INR n * ln 2).
    replace (INR n + INR n + 1 + 1) with (2 * (INR n + 1)) by ring. rewrite ln_mult by lra.
    replace (_ - _ - _) with (e + ln (INR n + INR n + 1) + - (ln 2 + ln (INR n + 1)))
      by (unfold e; ring).
    rewrite !exp_plus, exp_Ropp, exp_plus, !exp_ln by lra. field. lra.
Qed.

(** * The error of the formula, in logarithms *)

Definition error n := ln_fact n - (INR n + 1 / 2) * ln (INR n) + INR n - ln (2 * PI) / 2.

Lemma error_step n : INR n >= 1 ->
  error n - 1 / (12 * INR n) < error (S n) - 1 / (12 * INR (S n))
  /\ error (S n) - 1 / (12 * INR (S n) + 1) < error n - 1 / (12 * INR n + 1).
Proof. intros H%step_bounds. unfold error. rewrite ln_fact_step, S_INR. lra. Qed.

Lemma error_steps n d : INR n >= 1 -> let m := (d + n)%nat in
  error n - 1 / (12 * INR n) <= error m - 1 / (12 * INR m)
  /\ error m - 1 / (12 * INR m + 1) <= error n - 1 / (12 * INR n + 1).
Proof.
  intro N. induction d as [| d IH]; cbn [plus] in *; cbv zeta in *; [lra |].
  destruct (error_step (d + n)); [rewrite plus_INR; pose proof (pos_INR d) |]; lra.
Qed.

Lemma error_doubled n : INR n >= 1 -> - / INR n <= error (n + n) - 2 * error n <= 0.
Proof.
  intro N. pose proof PI_RGT_0. set (d := error (n + n) - 2 * error n). set (w := wallis (n + n)).
  assert (W : w > 0) by (unfold w; rewrite wallis_even; apply Rmult_lt_0_compat, exp_pos; lra).
  assert (E : 2 * INR n * w * w = PI / 2 * exp (2 * d)).
  { unfold w. rewrite wallis_even. set (e := _ - _ - _).
    replace (2 * d) with (e + e + ln (INR n) + ln PI).
    - rewrite !exp_plus, !exp_ln; lra.
    - unfold d, e, error. rewrite plus_INR, <- (double (INR n)), (ln_mult 2 PI), (ln_mult 2 (INR n)); lra. }
  assert (U : exp (2 * d) <= 1).
  { destruct n as [| k]; [simpl in N; lra |].
    pose proof (wallis_product (k + S k)) as P. pose proof (wallis_falls (k + S k)) as F.
    change (wallis (S (k + S k))) with w in *. rewrite plus_INR, S_INR in *.
    assert (0 < (INR k + 1) * w) by nra. nra. }
  assert (L : 1 <= (1 + / INR n) * exp (2 * d)).
  { pose proof (wallis_product (n + n)) as P. pose proof (wallis_falls (n + n)) as F.
    fold w in P, F. rewrite plus_INR in P. apply (Rmult_le_reg_l (PI / 2)); [lra |].
    replace (_ * (_ * _)) with ((2 * INR n + 2) * w * w).
    - assert (0 < INR n * w) by nra. nra.
    - rewrite (Rmult_comm (1 + _)), <- Rmult_assoc, <- E. field. lra. }
  pose proof (exp_ineq1_le (2 * d)). pose proof (exp_ineq1_le (- (2 * d))) as M.
  pose proof (exp_pos (2 * d)). apply exp_at_most in M.
  assert (0 < / INR n) by (apply Rinv_0_lt_compat; lra).
  split; [nra | lra].
Qed.

Lemma error_small n : INR n >= 1 -> - / INR n <= error n - 1 / (12 * INR n) /\ error n <= 2 * / INR n.
Proof.
  intro N. pose proof (error_doubled n N). pose proof (error_steps n n N) as S.
  cbv zeta in S. rewrite plus_INR in S.
  assert (1 / (12 * INR n) = / INR n / 12) by (field; lra).
  assert (0 < 1 / (12 * (INR n + INR n))) by (apply Rdiv_lt_0_compat; lra).
  assert (0 < / INR n) by (apply Rinv_0_lt_compat; lra).
  assert (0 < 1 / (12 * INR n + 1)) by (apply Rdiv_lt_0_compat; lra).
  assert (/ (12 * (INR n + INR n) + 1) < / INR n) by (apply Rinv_lt_contravar; nra).
  lra.
Qed.

Lemma beyond n e : e > 0 -> INR n >= 1 -> exists d, INR (d + n) >= 1 /\ 2 * / INR (d + n) < e.
Proof.
  intros E N. destruct (archimed_cor1 (e / 2)) as (d & ? & ?%lt_0_INR); [lra |]. exists d.
  rewrite plus_INR. assert (/ (INR d + INR n) < / INR d) by (apply Rinv_lt_contravar; nra). lra.
Qed.

Lemma error_bounds n : INR n >= 1 -> 1 / (12 * INR n + 1) < error n < 1 / (12 * INR n).
Proof.
  intro N. destruct (error_step n N) as [A B]. assert (M : INR (S n) >= 1) by (rewrite S_INR; lra).
  assert (F : forall e, e > 0 ->
    error (S n) - 1 / (12 * INR (S n)) < e /\ - e < error (S n) - 1 / (12 * INR (S n) + 1)).
  { intros e E. destruct (beyond (S n) e E M) as (d & D & ?).
    pose proof (error_steps (S n) d M) as T. cbv zeta in T. pose proof (error_small _ D).
    set (m := INR (d + S n)) in *. assert (0 < / m) by (apply Rinv_0_lt_compat; lra).
    assert (0 < / (12 * m)) by (apply Rinv_0_lt_compat; lra).
    assert (/ (12 * m + 1) < / (12 * m)) by (apply Rinv_lt_contravar; nra). lra. }
  split; apply Rnot_le_lt; intro.
  - destruct (F (1 / (12 * INR (S n) + 1) - error (S n))); lra.
  - destruct (F (error (S n) - 1 / (12 * INR (S n)))); lra.
Qed.

Theorem stirling n : floor n = n -> n >= 1 ->
  let main := sqrt (2 * PI * n) * (n / exp 1) ** n in
  main * exp (1 / (12 * n + 1)) < factorial n /\ factorial n < main * exp (1 / (12 * n + 0)).
Proof.
  intros W N. destruct (as_natural n W) as [k ->]; [lra |]. pose proof PI_RGT_0.
  assert (Q : INR k / exp 1 = exp (ln (INR k) + - (1))) by (rewrite exp_plus, exp_Ropp, exp_ln; lra).
  cbv zeta. rewrite sqrt_power, (log_power _ _ _ Q), power_exp, ln_mult, <- !exp_plus by nra.
  rewrite Rules.factorial_INR, <- (exp_ln _ (INR_fact_lt_0 k)), Rplus_0_r.
  apply error_bounds in N. unfold error, ln_fact in N. split; apply exp_increasing; lra.
Qed.
