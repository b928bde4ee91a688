(** The laws behind the kernel's normal form and its interval arithmetic. *)

Require Import Lra Lia Psatz.
From Boundcheck Require Export Functions.

Inductive relation := Lt | Le | Eq | Ne | Ge | Gt.

Definition compare (r : relation) (a b : R) : Prop :=
  match r with Lt => a < b | Le => a <= b | Eq => a = b | Ne => a <> b | Ge => a >= b | Gt => a > b end.

Lemma strict a : a >= 0 -> a <> 0 -> a > 0.
Proof. lra. Qed.

(** * Integers *)

Lemma floor_between a : a - 1 < floor a /\ floor a <= a.
Proof. unfold floor. destruct (base_Int_part a). lra. Qed.

Lemma Int_part_IZR z : Int_part (IZR z) = z.
Proof. unfold Int_part. rewrite <- (up_tech (IZR z) z); [lia | lra | rewrite plus_IZR; lra]. Qed.

Lemma whole z : floor (IZR z) = IZR z.
Proof. unfold floor. now rewrite Int_part_IZR. Qed.

Lemma as_integer a : floor a = a -> exists z, a = IZR z.
Proof. intro H. now exists (Int_part a). Qed.

Lemma as_natural a : floor a = a -> a >= 0 -> exists n, a = INR n.
Proof.
  intros [z ->]%as_integer H. exists (Z.to_nat z).
  rewrite INR_IZR_INZ, Z2Nat.id; auto using le_IZR with real.
Qed.

Lemma whole_add a b : floor a = a -> floor b = b -> floor (a + b) = a + b.
Proof. intros [m ->]%as_integer [n ->]%as_integer. rewrite <- plus_IZR. apply whole. Qed.

Lemma whole_mul a b : floor a = a -> floor b = b -> floor (a * b) = a * b.
Proof. intros [m ->]%as_integer [n ->]%as_integer. rewrite <- mult_IZR. apply whole. Qed.

Lemma whole_neg a : floor a = a -> floor (- a) = - a.
Proof. intros [m ->]%as_integer. rewrite <- opp_IZR. apply whole. Qed.

Lemma whole_floor a : floor (floor a) = floor a.
Proof. apply whole. Qed.

Lemma whole_ceil a : floor (ceil a) = ceil a.
Proof. apply whole_neg, whole. Qed.

Lemma whole_max a b : floor a = a -> floor b = b -> floor (Rmax a b) = Rmax a b.
Proof. now apply Rmax_case. Qed.

Lemma whole_min a b : floor a = a -> floor b = b -> floor (Rmin a b) = Rmin a b.
Proof. now apply Rmin_case. Qed.

Lemma whole_abs a : floor a = a -> floor (Rabs a) = Rabs a.
Proof. unfold Rabs. destruct Rcase_abs; auto using whole_neg. Qed.

Lemma whole_gap m n : floor m = m -> floor n = n -> m < n -> m + 1 <= n.
Proof.
  intros [a ->]%as_integer [b ->]%as_integer H%lt_IZR. rewrite <- plus_IZR. apply IZR_le. lia.
Qed.

Lemma floor_is a n : floor n = n -> n <= a -> a < n + 1 -> floor a = n.
Proof.
  intros H ? ?. pose proof (floor_between a).
  pose proof (whole_gap _ _ H (whole_floor a)). pose proof (whole_gap _ _ (whole_floor a) H). lra.
Qed.

Lemma ceil_is a n : floor n = n -> a <= n -> n < a + 1 -> ceil a = n.
Proof. intros H%whole_neg ? ?. unfold ceil. rewrite (floor_is _ _ H); lra. Qed.

(** * Quotients *)

Lemma inverse a : a <> 0 -> a * (1 / a) = 1.
Proof. intro. now field. Qed.

Lemma inverse_positive a : a > 0 -> 1 / a > 0.
Proof. intro. apply Rdiv_lt_0_compat; lra. Qed.

Lemma inverse_negative a : a < 0 -> 1 / a < 0.
Proof. intros H%Rinv_lt_0_compat. lra. Qed.

Lemma inverse_nonzero a : a <> 0 -> 1 / a <> 0.
Proof. intros H%Rinv_neq_0_compat. lra. Qed.

Lemma factor_nonzero a b : a * b <> 0 -> a <> 0.
Proof. intros H ->. lra. Qed.

(** * exp and ln. A positive number is handled in the form [a = exp x]. *)

Lemma exp_positive a : exp a > 0.
Proof. apply exp_pos. Qed.

Lemma log_one : 1 = exp 0.
Proof. now rewrite exp_0. Qed.

Lemma log_ln a : a > 0 -> a = exp (ln a).
Proof. intro. now rewrite exp_ln. Qed.

Lemma log_mul a x b y : a = exp x -> b = exp y -> a * b = exp (x + y).
Proof. intros -> ->. now rewrite exp_plus. Qed.

Lemma log_inverse a x : a = exp x -> 1 / a = exp (- x).
Proof. intros ->. rewrite exp_Ropp. lra. Qed.

Lemma power_exp a y : a > 0 -> a ** y = exp (y * ln a).
Proof. intro. unfold power. destruct Rlt_dec; [reflexivity | lra]. Qed.

Lemma log_power a x y : a = exp x -> a ** y = exp (y * x).
Proof. intros ->. now rewrite power_exp, ln_exp by apply exp_pos. Qed.

Lemma ln_is a x : a = exp x -> ln a = x.
Proof. intros ->. apply ln_exp. Qed.

Lemma exp_is y a x : a = exp x -> y = x -> exp y = a.
Proof. congruence. Qed.

Lemma exp_at_most x m : m <= exp (- x) -> m * exp x <= 1.
Proof.
  intro. pose proof (exp_pos x). rewrite <- exp_0, <- (Rplus_opp_l x), exp_plus. nra.
Qed.

Lemma ln_at_most a x : a > 0 -> a <= exp x -> ln a <= x.
Proof. intros H ?. apply Rnot_lt_le. intros L%exp_increasing. rewrite exp_ln in L; lra. Qed.

Lemma ln_at_least a x m : m <= exp (- x) -> a > 0 -> 1 <= a * m -> x <= ln a.
Proof.
  intros H%exp_at_most ? ?. apply Rnot_lt_le. intros L%exp_increasing.
  rewrite exp_ln in L by lra. assert (m > 0) by nra. nra.
Qed.

Lemma pi_bounds : 3 < PI /\ PI <= 4.
Proof. pose proof PI2_3_2. pose proof PI_4. lra. Qed.

(** * Powers *)

Lemma power_integer a z : a ** IZR z = powerRZ a z.
Proof.
  unfold power. destruct Rlt_dec; [now rewrite powerRZ_Rpower |].
  rewrite whole, Int_part_IZR. now destruct Req_EM_T.
Qed.

Lemma power_natural a n : a ** INR n = a ^ n.
Proof. now rewrite INR_IZR_INZ, power_integer, pow_powerRZ. Qed.

Lemma power_negative a m n : a <> 0 -> floor n = n -> m = - n -> a ** m = 1 / a ** n.
Proof.
  intros ? [z ->]%as_integer ->. rewrite <- opp_IZR, !power_integer, powerRZ_neg'. lra.
Qed.

Lemma zero_power a y : a = 0 -> y > 0 -> a ** y = 0.
Proof.
  intros -> H. unfold power. destruct Rlt_dec; [lra |]. destruct Req_EM_T as [E |]; [| easy].
  rewrite <- E in H. apply lt_IZR in H. destruct (Int_part y); try lia. apply pow_i. lia.
Qed.

Lemma power_positive a y : a > 0 -> a ** y > 0.
Proof. intro. rewrite power_exp by easy. apply exp_pos. Qed.

Lemma power_nonnegative a y : a >= 0 -> y >= 0 -> a ** y >= 0.
Proof.
  intros [H | H] [Y | ->]; try (left; now apply power_positive).
  - rewrite zero_power; lra.
  - rewrite power_integer. simpl. lra.
Qed.

Lemma power_power a y q p : a >= 0 -> y > 0 -> q > 0 -> y * q = p -> (a ** y) ** q = a ** p.
Proof.
  intros [H | H] ? ? <-.
  - rewrite (log_power _ _ q (power_exp a y H)), power_exp by easy. f_equal. ring.
  - rewrite !(zero_power a), zero_power; nra.
Qed.

Lemma sqrt_power a : sqrt a = a ** (1 / 2).
Proof.
  unfold power. destruct Rlt_dec.
  - replace (1 / 2) with (/ 2) by lra. now rewrite Rpower_sqrt.
  - rewrite sqrt_neg_0, (floor_is _ 0) by (apply whole || lra). destruct Req_EM_T; lra.
Qed.

(** * max, min and abs *)

Ltac extreme := unfold Rmax, Rmin, Rabs; repeat (destruct Rle_dec || destruct Rcase_abs); lra.

Lemma abs_is a c : c >= 0 -> a * a = c * c -> Rabs a = c.
Proof. unfold Rabs. destruct Rcase_abs; nra. Qed.

Lemma abs_square a : Rabs a * Rabs a = a * a.
Proof. unfold Rabs. destruct Rcase_abs; ring. Qed.

Lemma abs_nonnegative a : Rabs a >= 0.
Proof. extreme. Qed.

Lemma abs_nonzero a : a <> 0 -> Rabs a > 0.
Proof. extreme. Qed.
