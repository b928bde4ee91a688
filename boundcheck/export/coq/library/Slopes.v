(** Derivatives and continuity of the functions in the kernel's table, composed with any others. *)

Require Import Lra Lia Psatz.
From Boundcheck Require Export Laws.

Notation slope := derivable_pt_lim.

Lemma slope_is f x l m : slope f x l -> l = m -> slope f x m.
Proof. now intros ? <-. Qed.

Lemma slope_continuous f x l : slope f x l -> continuity_pt f x.
Proof. intro D. apply derivable_continuous_pt. now exists l. Qed.

Lemma nearby f x e : continuity_pt f x -> e > 0 ->
  exists r, r > 0 /\ forall y, Rabs (y - x) < r -> Rabs (f y - f x) < e.
Proof.
  intros C E. destruct (C e E) as (r & ? & N). exists r. split; [easy |]. intros y Y.
  destruct (Req_dec x y) as [<- |]; [extreme | now apply N].
Qed.

Lemma nearby_positive f x : continuity_pt f x -> f x > 0 ->
  exists r, r > 0 /\ forall y, Rabs (y - x) < r -> f y > 0.
Proof.
  intros C P. destruct (nearby f x _ C P) as (r & ? & N). exists r. split; [easy |].
  intros y Y%N. revert Y. extreme.
Qed.

(** * The chain rule *)

Section Chain.
Variables (f g : R -> R) (x l m : R).
Hypotheses (F : slope f x l) (G : slope g x m).

Lemma slope_add : slope (fun y => f y + g y) x (l + m).
Proof. now apply (derivable_pt_lim_plus f g). Qed.

Lemma slope_sub : slope (fun y => f y - g y) x (l - m).
Proof. now apply (derivable_pt_lim_minus f g). Qed.

Lemma slope_neg : slope (fun y => - f y) x (- l).
Proof. now apply (derivable_pt_lim_opp f). Qed.

Lemma slope_mul : slope (fun y => f y * g y) x (l * g x + f x * m).
Proof. now apply (derivable_pt_lim_mult f g). Qed.

Lemma slope_div : g x <> 0 -> slope (fun y => f y / g y) x ((l - f x / g x * m) / g x).
Proof.
  intro. eapply slope_is; [apply (derivable_pt_lim_div f g); eassumption |]. unfold Rsqr. now field.
Qed.

Lemma slope_of h k : slope h (f x) k -> slope (fun y => h (f y)) x (k * l).
Proof. now apply (derivable_pt_lim_comp f h). Qed.
End Chain.

(** Finds the derivative of an explicit function, and leaves its conditions. *)
Ltac differentiate :=
  lazymatch goal with
  | |- slope (fun _ => ?c) _ _ => apply (derivable_pt_lim_const c)
  | |- slope (fun y => y) _ _ => apply derivable_pt_lim_id
  | |- slope (fun y => @?f y + @?g y) _ _ => apply (slope_add f g); differentiate
  | |- slope (fun y => @?f y - @?g y) _ _ => apply (slope_sub f g); differentiate
  | |- slope (fun y => - @?f y) _ _ => apply (slope_neg f); differentiate
  | |- slope (fun y => @?f y * @?g y) _ _ => apply (slope_mul f g); differentiate
  | |- slope (fun y => @?f y / @?g y) _ _ => apply (slope_div f g); [differentiate .. |]
  | |- slope (fun y => @?f y ^ ?n) ?x _ =>
      apply (fun l D => slope_of f x l D (fun u => u ^ n) _ (derivable_pt_lim_pow (f x) n));
      differentiate
  | |- slope (fun y => exp (@?f y)) _ _ =>
      apply (slope_of f); [differentiate | apply derivable_pt_lim_exp]
  | |- slope (fun y => ln (@?f y)) _ _ =>
      apply (slope_of f); [differentiate | apply derivable_pt_lim_ln]
  | |- _ => first [eassumption | apply derivable_pt_lim_sin | apply derivable_pt_lim_cos]
  end.

Ltac derive := eapply slope_is; [differentiate | cbv beta]; cbv beta.

(** * Powers *)

Lemma slope_power f g x l m : slope f x l -> slope g x m -> f x > 0 ->
  slope (fun y => f y ** g y) x (g x * f x ** (g x - 1) * l + f x ** g x * ln (f x) * m).
Proof.
  intros F G P. destruct (nearby_positive f x (slope_continuous _ _ _ F) P) as (r & ? & N).
  apply (derivable_pt_lim_locally_ext (fun y => exp (g y * ln (f y))) _ x (x - r) (x + r)); [lra | |].
  - intros y Y. symmetry. apply power_exp, N. extreme.
  - derive; [easy |]. rewrite !power_exp by easy.
    replace ((g x - 1) * ln (f x)) with (g x * ln (f x) + - ln (f x)) by ring.
    rewrite exp_plus, exp_Ropp, exp_ln by easy. ring.
Qed.

Lemma slope_integer_power n x : floor n = n -> n >= 0 \/ x <> 0 ->
  slope (fun y => y ** n) x (n * x ** (n - 1)).
Proof.
  intros N C. destruct (Rge_dec n 0) as [P |].
  - destruct (as_natural n N P) as [k ->]. apply (derivable_pt_lim_ext (fun y => y ^ k)).
    { intro. now rewrite power_natural. }
    eapply slope_is; [apply derivable_pt_lim_pow |]. destruct k; [simpl; ring |].
    rewrite <- power_natural, S_INR. simpl. do 2 f_equal. ring.
  - assert (X : x <> 0) by tauto. destruct (as_natural (- n) (whole_neg n N)) as [k K]; [lra |].
    assert (E : forall j y, y ** (- INR j) = 1 / y ^ j).
    { intros. rewrite INR_IZR_INZ, <- opp_IZR, power_integer, powerRZ_neg', <- pow_powerRZ. lra. }
    replace (n - 1) with (- INR (S k)) by (rewrite S_INR; lra). replace n with (- INR k) by lra.
    apply (derivable_pt_lim_ext (fun y => 1 / y ^ k)); [intro; now rewrite E |].
    derive; [now apply pow_nonzero |]. rewrite E. destruct k; [simpl in K; lra |].
    cbn [pred pow]. field. auto using pow_nonzero.
Qed.

Lemma continuous_power f g x : continuity_pt f x -> continuity_pt g x -> f x > 0 ->
  continuity_pt (fun y => f y ** g y) x.
Proof.
  intros F G P. destruct (nearby_positive f x F P) as (r & ? & N).
  apply (continuity_pt_locally_ext (comp exp (mult_fct g (comp ln f))) _ r); [easy | |].
  - intros y Y. symmetry. now apply power_exp, N.
  - apply continuity_pt_comp; [| eapply slope_continuous, derivable_pt_lim_exp].
    apply continuity_pt_mult, continuity_pt_comp; try easy.
    now eapply slope_continuous, derivable_pt_lim_ln.
Qed.

Lemma power_size a y : y > 0 -> Rabs (a ** y) <= Rabs a ** y.
Proof.
  intro Y. destruct (Req_dec (floor y) y) as [W | W].
  - destruct (as_natural y W) as [k ->]; [lra |]. rewrite !power_natural, RPow_abs. lra.
  - destruct (Rlt_dec 0 a) as [P |].
    + pose proof (power_positive a y P). rewrite !Rabs_right; lra.
    + pose proof (power_nonnegative (Rabs a) y (abs_nonnegative a)).
      unfold power at 1. destruct Rlt_dec; [| destruct Req_EM_T]; rewrite ?Rabs_R0; lra.
Qed.

Lemma continuous_power_at_zero f g x : continuity_pt f x -> continuity_pt g x ->
  f x = 0 -> g x > 0 -> continuity_pt (fun y => f y ** g y) x.
Proof.
  intros F G Z P e E. set (k := 2 * Rabs (ln e) / g x).
  assert (K : k * g x = 2 * Rabs (ln e)) by (unfold k; field; lra).
  destruct (nearby f x _ F (exp_pos (- k))) as (r & ? & A).
  destruct (nearby g x (g x / 2) G) as (s & ? & B); [lra |].
  exists (Rmin r s). split; [now apply Rmin_pos |]. intros y [_ N].
  destruct (Rmin_Rgt_l _ _ _ N) as [Y%A W%B].
  simpl. unfold R_dist. rewrite (zero_power (f x)), Rminus_0_r by easy. rewrite Z, Rminus_0_r in Y.
  assert (g y > g x / 2) by (revert W; extreme). eapply Rle_lt_trans; [apply power_size; lra |].
  destruct (abs_nonnegative (f y)) as [Q | Q]; [| rewrite zero_power; lra].
  rewrite power_exp, <- (exp_ln e) by easy. apply exp_increasing.
  apply ln_increasing in Y; [| easy]. rewrite ln_exp in Y.
  assert (- Rabs (ln e) <= ln e) by extreme. pose proof (abs_nonnegative (ln e)).
  assert (k >= 0) by nra. nra.
Qed.
