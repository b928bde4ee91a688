(** The kernel's table of derivatives, and its mean value rules for terms.

    [derivative], [smooth] and [continuous] follow boundcheck/logic/calculus.py. The variable is
    [Var 0]. Where the kernel asks for a numeral as an exponent, any constant will do here. *)

Require Import Lra Lia Psatz.
From Boundcheck Require Rules.
From Boundcheck Require Export Slopes Checker.
Open Scope R_scope.

Fixpoint varies t : bool :=
  match t with
  | Var 0 => true | Var _ | Num _ | Pi => false
  | Neg a | F1 _ a => varies a
  | Add a b | Mul a b | Div a b | F2 _ a b => varies a || varies b
  end.

Definition chain partial a inner := if varies a then Mul partial inner else Num 0.

Fixpoint derivative t :=
  let through partial a := chain partial a (derivative a) in
  match t with
  | Var 0 => Num 1
  | Add a b => Add (through (Num 1) a) (through (Num 1) b)
  | Neg a => through (Neg (Num 1)) a
  | Mul a b => Add (through b a) (through a b)
  | Div a b => Add (through (Div (Num 1) b) a) (through (Div (Neg t) b) b)
  | F2 Pow a b => Add (through (Mul b (F2 Pow a (Add b (Neg (Num 1))))) a) (through (Mul t (F1 Ln a)) b)
  | F1 Sqrt a => through (Div (Num 1) (Mul (Num 2) t)) a
  | F1 Exp a => through t a
  | F1 Ln a => through (Div (Num 1) a) a
  | F1 Sin a => through (F1 Cos a) a
  | F1 Cos a => through (Neg (F1 Sin a)) a
  | _ => Num 0
  end.

(** [own] holds at each part of the term in which the variable occurs. *)
Fixpoint throughout (own : term -> Prop) t : Prop :=
  if varies t then
    own t /\ match t with
             | Neg a | F1 _ a => throughout own a
             | Add a b | Mul a b | Div a b | F2 _ a b => throughout own a /\ throughout own b
             | _ => True
             end
  else True.

(** A constant integer power, whose first [order] derivatives the table gets right here. *)
Definition integer_power order v a b :=
  varies b = false /\ floor (value v b) = value v b /\ (value v b >= order - 1 \/ value v a <> 0).

Definition smooth_part order v t :=
  match t with
  | Div _ b => value v b <> 0
  | F2 Pow a b => value v a > 0 \/ integer_power order v a b
  | F1 (Sqrt | Ln) a => value v a > 0
  | F1 (Exp | Sin | Cos) _ => True
  | F1 _ _ | F2 _ _ _ => False
  | _ => True
  end.

Definition continuous_part v t :=
  match t with
  | F2 Pow a b => value v a >= 0 /\ value v b > 0
  | F1 Sqrt a => value v a >= 0
  | _ => False
  end \/ smooth_part 1 v t.

Definition smooth v := throughout (smooth_part 2 v).
Definition continuous v := throughout (continuous_part v).

(** The values [v], with [x] for the variable. *)
Definition place (v : nat -> R) x n := match n with O => x | _ => v n end.
Definition graph v t x := value (place v x) t.

Lemma constant v t x y : varies t = false -> value (place v x) t = value (place v y) t.
Proof.
  induction t as [[] | | | | | | | |]; simpl; rewrite ?Bool.orb_false_iff; intuition congruence.
Qed.

Lemma parts own t : throughout own t -> varies t = true ->
  own t /\ match t with
           | Neg a | F1 _ a => throughout own a
           | Add a b | Mul a b | Div a b | F2 _ a b => throughout own a /\ throughout own b
           | _ => True
           end.
Proof. intros H V. destruct t; cbn [throughout] in H; now rewrite V in H. Qed.

Lemma weaken (P Q : term -> Prop) t : (forall t, P t -> Q t) -> throughout P t -> throughout Q t.
Proof. intro. induction t; cbn [throughout]; destruct varies; intuition. Qed.

Lemma once v t : smooth v t -> throughout (smooth_part 1 v) t.
Proof. apply weaken. intros [| | | | | | | | []]; simpl; unfold integer_power; intuition lra. Qed.

(** * The table gives the derivative *)

Lemma flat v t : varies t = false -> value v (derivative t) = 0.
Proof.
  destruct t as [[] | | | | | | | [] | []]; simpl; unfold chain; rewrite ?Bool.orb_false_iff;
    try easy; first [intros [-> ->] | intros ->]; simpl; ring.
Qed.

Lemma chain_value v p a : value v (chain p a (derivative a)) = value v p * value v (derivative a).
Proof. unfold chain. destruct varies eqn:V; [easy |]. rewrite flat by easy. simpl. ring. Qed.

Lemma constant_slope v t x : varies t = false -> slope (graph v t) x (graph v (derivative t) x).
Proof.
  intro V. unfold graph at 2. rewrite flat by easy.
  apply (derivable_pt_lim_ext (fun _ => graph v t x)), derivable_pt_lim_const.
  intro. now apply constant.
Qed.

Theorem derivative_correct v t x :
  throughout (smooth_part 1 (place v x)) t -> slope (graph v t) x (graph v (derivative t) x).
Proof.
  induction t as [[] | | | a A b B | a A | a A b B | a A b B | f a A | f a A b B]; intro S;
    match goal with |- slope (graph _ ?t) _ _ => destruct (varies t) eqn:V end;
    try (now apply constant_slope); try discriminate; destruct (parts _ _ S V) as [O I];
    try specialize (A ltac:(tauto)); try specialize (B ltac:(tauto));
    try destruct f; try contradiction; unfold graph in *; simpl in O |- *;
    rewrite ?chain_value; simpl.
  1-4: derive; ring.
  - derive; [| field]; easy.
  - eapply slope_is; [apply (slope_of _ _ _ A), derivable_pt_lim_sqrt, O | lra].
  - apply (slope_of _ _ _ A), derivable_pt_lim_exp.
  - eapply slope_is; [apply (slope_of _ _ _ A), derivable_pt_lim_ln, O | lra].
  - apply (slope_of _ _ _ A), derivable_pt_lim_sin.
  - apply (slope_of _ _ _ A), derivable_pt_lim_cos.
  - destruct O as [P | (C & W & P)]; [apply (slope_power _ _ _ _ _ A B P) |].
    rewrite (flat _ b C), Rmult_0_r, Rplus_0_r.
    apply (derivable_pt_lim_ext (fun y => value (place v y) a ** value (place v x) b)).
    + intro. f_equal. now apply constant.
    + apply (slope_of _ _ _ A (fun u => u ** _)), slope_integer_power; [easy | lra].
Qed.

Theorem continuous_correct v t x : continuous (place v x) t -> continuity_pt (graph v t) x.
Proof.
  unfold continuous.
  induction t as [[] | | | a A b B | a A | a A b B | a A b B | f a A | f a A b B]; intro S;
    match goal with |- continuity_pt (graph _ ?t) _ => destruct (varies t) eqn:V end;
    try (now eapply slope_continuous, constant_slope); try discriminate;
    destruct (parts _ _ S V) as [O I];
    try specialize (A ltac:(tauto)); try specialize (B ltac:(tauto)); unfold continuous_part in O.
  - eapply slope_continuous, derivable_pt_lim_id.
  - apply (continuity_pt_plus _ _ _ A B).
  - apply (continuity_pt_opp _ _ A).
  - apply (continuity_pt_mult _ _ _ A B).
  - apply (continuity_pt_div _ _ _ A B). now destruct O.
  - apply (continuity_pt_comp _ (function1 f) _ A). unfold graph.
    destruct f; simpl in *; try tauto; [apply continuity_pt_sqrt; lra | eapply slope_continuous ..].
    + apply derivable_pt_lim_exp.
    + apply derivable_pt_lim_ln. lra.
    + apply derivable_pt_lim_sin.
    + apply derivable_pt_lim_cos.
  - destruct f; simpl in O; try tauto. destruct O as [[[P | Z] Q] | [P | (C & W & P)]].
    1, 3: now apply (continuous_power _ _ _ A B).
    + now apply (continuous_power_at_zero _ _ _ A B).
    + apply (continuity_pt_locally_ext (comp (fun u => u ** graph v b x) (graph v a)) _ 1); [lra | |].
      * intros. unfold comp, graph. simpl. f_equal. now apply constant.
      * apply (continuity_pt_comp _ _ _ A). unfold graph.
        eapply slope_continuous, slope_integer_power; [easy | lra].
Qed.

(** * The derivative of a smooth term has a derivative too *)

Lemma assemble (own : term -> Prop) t :
  own t -> match t with
           | Neg a | F1 _ a => throughout own a
           | Add a b | Mul a b | Div a b | F2 _ a b => throughout own a /\ throughout own b
           | _ => True
           end -> throughout own t.
Proof. destruct t; cbn [throughout]; now destruct varies. Qed.

Lemma chain_smooth v p a d : let Q := throughout (smooth_part 1 v) in
  (varies a = true -> Q p) -> Q d -> Q (chain p a d).
Proof. unfold chain. destruct varies; intros; apply assemble; simpl; auto. Qed.

Theorem derivative_smooth v t : smooth v t -> throughout (smooth_part 1 v) (derivative t).
Proof.
  induction t as [[] | | | a A b B | a A | a A b B | a A b B | f a A | f a A b B]; intro S; try easy;
    pose proof (once _ _ S) as T;
    match type of S with smooth _ ?t => destruct (varies t) eqn:V end.
  all: try (try destruct f; simpl in V |- *; unfold chain;
            first [apply Bool.orb_false_iff in V as [-> ->] | rewrite V | idtac]; exact I).
  all: destruct (parts _ _ S V) as [O J], (parts _ _ T V) as [_ K];
    specialize (A ltac:(tauto)); try specialize (B ltac:(tauto));
    try destruct f; try contradiction; cbn [derivative]; simpl in O.
  all: repeat first
    [ assumption | apply K | exact I | apply chain_smooth; [intro |] | apply conj
    | lazymatch goal with |- throughout _ _ => apply assemble end ]; simpl; try lra.
  - pose proof (sqrt_lt_R0 _ O). lra.
  - destruct O as [| (C & W & P)]; [now left | right]. unfold integer_power. simpl. rewrite C.
    repeat split; [apply whole_add, whole_neg, whole; easy | lra].
  - destruct O as [| [C _]]; [easy | congruence].
Qed.

(** * The rules, with the kernel's conditions *)

Definition between v t a b (inside : R -> Prop) :=
  continuous (place v a) t /\ continuous (place v b) t
  /\ forall x, a < x < b -> smooth (place v x) t /\ inside x.

Lemma differentiates v t a b inside :
  between v t a b inside -> Rules.differentiates (graph v (derivative t)) (graph v t) a b.
Proof.
  intros (A & B & S).
  assert (D : forall x, a < x < b -> slope (graph v t) x (graph v (derivative t) x)).
  { intros x X. now apply derivative_correct, once, S. }
  split; [| exact D]. intros x X e E.
  assert (C : continuity_pt (graph v t) x).
  { destruct X as [[| <-] [| ->]]; try now apply continuous_correct.
    now eapply slope_continuous, D. }
  destruct (nearby _ _ e C E) as (r & ? & N). exists r. split; [easy |]. intros y [_ Y]. now apply N.
Qed.

Theorem increasing v t a b : a <= b ->
  between v t a b (fun x => graph v (derivative t) x >= 0) -> graph v t a <= graph v t b.
Proof. intros L H. apply (Rules.increasing _ _ _ _ L (differentiates _ _ _ _ _ H)), H. Qed.

Theorem strictly_increasing v t a b : a < b ->
  between v t a b (fun x => graph v (derivative t) x > 0) -> graph v t a < graph v t b.
Proof. intros L H. apply (Rules.strictly_increasing _ _ _ _ L (differentiates _ _ _ _ _ H)), H. Qed.

Theorem concave v t a b c : a <= c -> c <= b ->
  between v t a b (fun x => graph v (derivative (derivative t)) x <= 0) ->
  (b - c) * graph v t a + (c - a) * graph v t b <= (b - a) * graph v t c.
Proof.
  intros A B H.
  apply (Rules.concave (graph v (derivative (derivative t))) _ _ _ _ _ A B (differentiates _ _ _ _ _ H)).
  intros x X. split; [apply derivative_correct, derivative_smooth |]; now apply H.
Qed.
