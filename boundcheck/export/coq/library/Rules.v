(** The kernel's rules for numbers, under their own names. Schemas.v has those that take no
    function or formula as the kernel's code states them, and checks that they are these. *)

Require Import Lra Lia Psatz Classical_Prop.
From Boundcheck Require Export Laws.

(** * Logic and order *)

Definition either := classic.

Lemma instance (P : R -> Prop) a : (forall x, P x) -> P a.
Proof. auto. Qed.

Lemma example (P : R -> Prop) a : P a -> exists x, P x.
Proof. eauto. Qed.

Lemma congruence (f : R -> R) a b : a = b -> f a = f b.
Proof. apply f_equal. Qed.

Lemma trichotomy a b : a < b \/ a = b \/ a > b.
Proof. lra. Qed.

Lemma antisymmetry a b : a <= b -> a >= b -> a = b.
Proof. lra. Qed.

Lemma square a : a ** 2 >= 0.
Proof. rewrite power_integer. simpl. nra. Qed.

(** * max, min and abs. A longer maximum or minimum is a nest of these. *)

Inductive extreme := Greatest | Least | Magnitude.

Definition picked e a b := match e with Greatest => Rmax a b | Least => Rmin a b | Magnitude => Rabs a end.
Definition rival e a b : R := match e with Magnitude => - a | _ => b end.

Definition unfolded e r a b c :=
  match r, e with
  | (Eq | Ne), _ => compare r (picked e a b) c
  | (Lt | Le), Least | (Ge | Gt), (Greatest | Magnitude) => compare r a c \/ compare r (rival e a b) c
  | _, _ => compare r a c /\ compare r (rival e a b) c
  end.

Lemma extreme_bounds e a b :
  let r := match e with Least => Le | _ => Ge end in
  compare r (picked e a b) a /\ compare r (picked e a b) (rival e a b).
Proof. destruct e; simpl; extreme. Qed.

Lemma unfold_extreme e r a b c : compare r (picked e a b) c -> unfolded e r a b c.
Proof. destruct e, r; simpl; extreme. Qed.

Lemma fold_extreme e r a b c : unfolded e r a b c -> compare r (picked e a b) c.
Proof. destruct e, r; simpl; extreme. Qed.

(** * Strictly increasing functions *)

Lemma alike (f : R -> R) r a b : (a < b -> f a < f b) -> (b < a -> f b < f a) ->
  compare r a b <-> compare r (f a) (f b).
Proof. destruct (Rtotal_order a b) as [| [-> |]], r; simpl; lra. Qed.

Lemma power_increasing a b y : a >= 0 -> y > 0 -> a < b -> a ** y < b ** y.
Proof.
  intros [H | H] ? L.
  - rewrite !power_exp by lra. apply exp_increasing. apply ln_increasing in L; nra.
  - rewrite (zero_power a) by easy. apply power_positive. lra.
Qed.

Lemma take_ln r a b : a > 0 -> b > 0 -> compare r a b -> compare r (ln a) (ln b).
Proof. intros ? ?. apply alike; now apply ln_increasing. Qed.

Lemma cancel_ln r a b : a > 0 -> b > 0 -> compare r (ln a) (ln b) -> compare r a b.
Proof. intros ? ?. apply (alike ln); now apply ln_increasing. Qed.

Lemma take_exp r a b : compare r a b -> compare r (exp a) (exp b).
Proof. apply alike; apply exp_increasing. Qed.

Lemma cancel_exp r a b : compare r (exp a) (exp b) -> compare r a b.
Proof. apply (alike exp); apply exp_increasing. Qed.

Lemma take_power r a b y : a >= 0 -> b >= 0 -> y > 0 -> compare r a b -> compare r (a ** y) (b ** y).
Proof. intros ? ? ?. apply (alike (fun x => x ** y)); now apply power_increasing. Qed.

Lemma cancel_power r a b y : a >= 0 -> b >= 0 -> y > 0 -> compare r (a ** y) (b ** y) -> compare r a b.
Proof. intros ? ? ?. apply (alike (fun x => x ** y)); now apply power_increasing. Qed.

(** * Convexity *)

Definition exp_tangent := exp_ineq1_le.

Lemma ln_tangent u : u > 0 -> ln u <= u - 1.
Proof. intro. pose proof (exp_tangent (ln u)) as T. rewrite exp_ln in T; lra. Qed.

Lemma weighted_mean a b w :
  a > 0 -> b > 0 -> w >= 0 -> w <= 1 -> a ** w * b ** (1 - w) <= w * a + (1 - w) * b.
Proof.
  intros A B ? ?. rewrite !power_exp, <- exp_plus by easy. set (m := w * ln a + _).
  assert (T : forall x, x > 0 -> exp m * (1 + (ln x - m)) <= x).
  { intros x X. rewrite <- (exp_ln x X) at 2. replace (ln x) with (m + (ln x - m)) at 2 by ring.
    rewrite exp_plus. pose proof (exp_pos m). pose proof (exp_tangent (ln x - m)). nra. }
  apply T in A, B.
  replace (exp m) with (w * (exp m * (1 + (ln a - m))) + (1 - w) * (exp m * (1 + (ln b - m))))
    by (unfold m; ring).
  apply Rplus_le_compat; apply Rmult_le_compat_l; lra.
Qed.

(** * The mean value theorem, for any function with a derivative. Calculus.v applies it to terms. *)

(** f is continuous within [a, b], and f' is its derivative between a and b. *)
Definition differentiates f' f a b :=
  (forall x, a <= x <= b -> limit1_in f (fun y => a <= y <= b) (f x) x)
  /\ forall x, a < x < b -> derivable_pt_lim f x (f' x).

Lemma mean_value f' f a b c d : differentiates f' f a b -> a <= c -> c < d -> d <= b ->
  exists x, c < x < d /\ f d - f c = f' x * (d - c).
Proof.
  intros [C D] ? L ?. set (g x := f (Rmax a (Rmin x b))).
  assert (G : forall x, a <= x <= b -> g x = f x).
  { intros. unfold g. now rewrite Rmin_left, Rmax_right. }
  assert (S : forall x, c < x < d -> derivable_pt_lim g x (f' x)).
  { intros. apply (derivable_pt_lim_locally_ext f g x a b); [lra | | apply D; lra].
    intros. symmetry. apply G. lra. }
  destruct (MVT g id c d (fun x X => exist _ _ (S x X)) (fun x _ => derivable_pt_id x) L)
    as (x & X & E).
  - intros x X e P. destruct (C x ltac:(lra) e P) as (r & ? & N). exists r. split; [easy |].
    intros y [_ Y]. rewrite (G x) by lra. apply N. revert Y. simpl. unfold R_dist.
    unfold Rmin. destruct Rle_dec; extreme.
  - intros. apply derivable_continuous_pt, derivable_pt_id.
  - exists x. rewrite derive_pt_id, !G in E by lra. unfold id in E. simpl in E. lra.
Qed.

Lemma increasing f' f a b :
  a <= b -> differentiates f' f a b -> (forall x, a < x < b -> f' x >= 0) -> f a <= f b.
Proof.
  intros [L | ->] D S; [| lra].
  destruct (mean_value _ _ _ _ a b D) as (x & X%S & ?); nra.
Qed.

Lemma strictly_increasing f' f a b :
  a < b -> differentiates f' f a b -> (forall x, a < x < b -> f' x > 0) -> f a < f b.
Proof. intros L D S. destruct (mean_value _ _ _ _ a b D) as (x & X%S & ?); nra. Qed.

Lemma concave f'' f' f a b c : a <= c -> c <= b -> differentiates f' f a b ->
  (forall x, a < x < b -> derivable_pt_lim f' x (f'' x) /\ f'' x <= 0) ->
  (b - c) * f a + (c - a) * f b <= (b - a) * f c.
Proof.
  intros [A | <-] [B | ->] D S; try lra.
  destruct (mean_value _ _ _ _ a c D) as (x & X & E); try lra.
  destruct (mean_value _ _ _ _ c b D) as (y & Y & F); try lra.
  destruct (MVT_cor2 f' f'' x y) as (z & G & Z); [lra | intros; apply S; lra |].
  destruct (S z) as [_ ?]; [lra |].
  assert (f' y <= f' x) by nra. assert (0 <= (b - c) * (c - a) * (f' x - f' y)).
  { repeat apply Rmult_le_pos; lra. }
  replace (f a) with (f c - f' x * (c - a)) by lra. replace (f b) with (f c + f' y * (b - c)) by lra.
  lra.
Qed.

(** * Integers *)

Definition floor_bounds := floor_between.

Lemma ceil_bounds a : a <= ceil a /\ ceil a < a + 1.
Proof. unfold ceil. pose proof (floor_between (- a)). lra. Qed.

Definition integer_gap := whole_gap.

Lemma integer_power m n : floor m = m -> floor n = n -> n >= 0 -> floor (m ** n) = m ** n.
Proof.
  intros [z ->]%as_integer H N. destruct (as_natural n H N) as [k ->].
  rewrite power_natural, pow_IZR. apply whole.
Qed.

(** * Factorials. The rule [stirling] is in Stirling.v. *)

Lemma factorial_INR n : factorial (INR n) = INR (fact n).
Proof. unfold factorial. now rewrite Int_part_INR, Nat2Z.id. Qed.

Lemma two_naturals k n : floor k = k -> floor n = n -> k >= 0 -> k <= n ->
  exists i d, k = INR i /\ n = INR (d + i) /\ INR (d + i) - INR i = INR d.
Proof.
  intros K N ? L. destruct (as_natural k K) as [i ->], (as_natural n N) as [j ->]; try lra.
  apply INR_le in L. exists i, (j - i)%nat. repeat split; [f_equal; lia | rewrite plus_INR; lra].
Qed.

Lemma factorial_growth m n : floor m = m -> floor n = n -> m >= 0 -> m <= n ->
  factorial m * (m + 1) ** (n - m) <= factorial n /\ factorial n <= factorial m * n ** (n - m).
Proof.
  intros M N P L. destruct (two_naturals m n M N P L) as (i & d & -> & -> & ->). clear.
  rewrite !factorial_INR, !power_natural. pose proof (INR_fact_lt_0 i). pose proof (pos_INR i).
  induction d as [| d [A B]]; [simpl; lra |].
  change (S d + i)%nat with (S (d + i)). rewrite fact_simpl, mult_INR, S_INR. simpl pow.
  pose proof (INR_fact_lt_0 (d + i)). pose proof (pos_INR d). rewrite plus_INR in *.
  assert ((INR d + INR i) ^ d <= (INR d + INR i + 1) ^ d) by (apply pow_incr; lra).
  assert (INR (fact (d + i)) <= INR (fact i) * (INR d + INR i + 1) ^ d) by nra. split; nra.
Qed.

Lemma binomial_factorials n k : floor n = n -> floor k = k -> k >= 0 -> k <= n ->
  binom n k = factorial n / (factorial k * factorial (n - k)).
Proof. intros. unfold binom. now destruct Rle_dec. Qed.

Lemma binom_C d i : binom (INR (d + i)) (INR i) = C (d + i) i.
Proof.
  unfold binom. destruct Rle_dec as [| []]; [| apply le_INR; lia].
  now rewrite <- minus_INR, !factorial_INR by lia.
Qed.

Lemma one_term f i d : (forall j, 0 <= f j) -> f i <= sum_f_R0 f (d + i).
Proof.
  intro P. induction d; simpl; [| specialize (P (S (d + i))); lra].
  destruct i; simpl; [| pose proof (cond_pos_sum f i P)]; lra.
Qed.

Lemma binomial_term n k t : floor n = n -> floor k = k -> n >= 0 -> k >= 0 -> t > 0 ->
  binom n k * t ** k <= (1 + t) ** n.
Proof.
  intros N K ? P T. destruct (Rle_dec k n) as [L |].
  - destruct (two_naturals k n K N P L) as (i & d & -> & -> & _).
    rewrite binom_C, !power_natural, (Rplus_comm 1), binomial.
    eapply Rle_trans; [| apply one_term]; intros; cbv beta; rewrite pow1, Rmult_1_r; [lra |].
    apply Rlt_le, Rmult_lt_0_compat; [| now apply pow_lt].
    apply Rdiv_lt_0_compat; [| apply Rmult_lt_0_compat]; apply INR_fact_lt_0.
  - unfold binom. destruct Rle_dec; [easy |]. pose proof (power_positive (1 + t) n). lra.
Qed.

Lemma below_C q d i : 0 <= q -> (q - 1) * INR i <= INR d -> q ^ i <= C (d + i) i.
Proof.
  intro Q. induction i as [| i IH]; intro H.
  - unfold C. rewrite Nat.sub_0_r. right. simpl. field. apply INR_fact_neq_0.
  - rewrite S_INR in H. pose proof (pos_INR i). pose proof (pos_INR d).
    replace (C (d + S i) (S i)) with ((INR d + INR i + 1) / (INR i + 1) * C (d + i) i).
    + apply Rmult_le_compat; [easy | now apply pow_le | | apply IH; destruct (Rle_dec q 1); nra].
      apply Rmult_le_reg_r with (INR i + 1); [| field_simplify]; lra.
    + unfold C. rewrite !Nat.add_sub, Nat.add_succ_r, !fact_simpl, !mult_INR, !S_INR, plus_INR.
      field. repeat split; (apply INR_fact_neq_0 || lra).
Qed.

Lemma binomial_lower n k : floor n = n -> floor k = k -> k >= 1 -> k <= n -> (n / k) ** k <= binom n k.
Proof.
  intros N K P L. destruct (two_naturals k n K N ltac:(lra) L) as (i & d & -> & -> & E).
  rewrite binom_C, power_natural. apply below_C; [apply Rlt_le, Rdiv_lt_0_compat; lra |].
  rewrite <- E. right. field. lra.
Qed.

(** * Trigonometry *)

Lemma pythagoras a : sin a ** 2 + cos a ** 2 = 1.
Proof. rewrite !power_integer, <- (sin2_cos2 a). unfold Rsqr. simpl. ring. Qed.

Lemma angle_sum a b :
  sin (a + b) = sin a * cos b + cos a * sin b /\ cos (a + b) = cos a * cos b - sin a * sin b.
Proof. split; [apply sin_plus | apply cos_plus]. Qed.

Definition sine_positive := sin_gt_0.

Lemma sine_nonnegative a : a >= 0 -> a <= PI -> sin a >= 0.
Proof. intros. apply Rle_ge, sin_ge_0; lra. Qed.
