(** A checker for the exported proofs, and its soundness.

    A proof is data, so checking it is one computation that calls no tactic. Nothing here needs to
    be trusted: each exported theorem is stated without it. *)

Require Import Lra Lia Psatz QArith Qreals Qround FMapPositive EnvRing RingMicromega RMicromega.
Require Export List.
From Boundcheck Require Export Laws.
Export ListNotations.
Import Laws.
Open Scope R_scope.

(** * Terms and formulas *)

Inductive unary := Sqrt | Exp | Ln | Abs | Floor | Ceil | Sin | Cos | Factorial.
Inductive binary := Pow | Max | Min | Binom.

Inductive term :=
  | Var (n : nat) | Num (z : Z) | Pi
  | Add (a b : term) | Neg (a : term) | Mul (a b : term) | Div (a b : term)
  | F1 (f : unary) (a : term) | F2 (f : binary) (a b : term).

Inductive formula :=
  | Top | Bottom | Cmp (r : Laws.relation) (a b : term)
  | Not (f : formula) | And (f g : formula) | Or (f g : formula) | Imp (f g : formula).

Definition function1 f :=
  match f with
  | Sqrt => sqrt | Exp => exp | Ln => ln | Abs => Rabs | Floor => floor | Ceil => ceil
  | Sin => sin | Cos => cos | Factorial => factorial
  end.

Definition function2 f :=
  match f with Pow => power | Max => Rmax | Min => Rmin | Binom => binom end.

Fixpoint value (v : nat -> R) t : R :=
  match t with
  | Var n => v n | Num z => IZR z | Pi => PI
  | Add a b => value v a + value v b | Neg a => - value v a
  | Mul a b => value v a * value v b | Div a b => value v a / value v b
  | F1 f a => function1 f (value v a) | F2 f a b => function2 f (value v a) (value v b)
  end.

Fixpoint holds v f : Prop :=
  match f with
  | Top => True | Bottom => False | Cmp r a b => compare r (value v a) (value v b)
  | Not f => ~ holds v f | And f g => holds v f /\ holds v g
  | Or f g => holds v f \/ holds v g | Imp f g => holds v f -> holds v g
  end.

Definition values (xs : list R) (n : nat) : R := List.nth n xs 0.
Definition implication := fold_right Imp.

Record law := Law {
  conditions : list formula;
  conclusion : formula;
  valid : forall v, holds v (implication conclusion conditions) }.

(* Comparing a theorem with its data must unfold the data, and never the real functions. *)
Strategy 1000 [power ln exp sqrt floor ceil Rmax Rmin Rabs Rdiv IZR Rle Rge Rgt].
Strategy 1000 [sin cos factorial binom PI].
Strategy expand [value holds compare function1 function2 values implication].

Scheme Equality for term.
Scheme Equality for formula.

Fixpoint put (ts : list term) t :=
  match t with
  | Var n => List.nth n ts (Num 0) | Num _ | Pi => t
  | Add a b => Add (put ts a) (put ts b) | Neg a => Neg (put ts a)
  | Mul a b => Mul (put ts a) (put ts b) | Div a b => Div (put ts a) (put ts b)
  | F1 f a => F1 f (put ts a) | F2 f a b => F2 f (put ts a) (put ts b)
  end.

Fixpoint put_in ts f :=
  match f with
  | Top | Bottom => f | Cmp r a b => Cmp r (put ts a) (put ts b) | Not f => Not (put_in ts f)
  | And f g => And (put_in ts f) (put_in ts g) | Or f g => Or (put_in ts f) (put_in ts g)
  | Imp f g => Imp (put_in ts f) (put_in ts g)
  end.

Lemma put_in_holds v ts f : holds v (put_in ts f) <-> holds (fun n => value v (put ts (Var n))) f.
Proof.
  set (w := fun n => value v (put ts (Var n))).
  assert (E : forall t, value v (put ts t) = value w t) by (induction t; simpl; auto; congruence).
  induction f; simpl; rewrite ?E; tauto.
Qed.

(** [push true f] is f, and [push false f] its negation, with only comparisons, And and Or. *)

Definition opposite r :=
  match r with Lt => Ge | Le => Gt | Eq => Ne | Ne => Eq | Ge => Lt | Gt => Le end.

Definition truth (b : bool) := Cmp (if b then Ge else Gt) (Num 0) (Num 0).

Fixpoint push (b : bool) f :=
  match f with
  | Top => truth b | Bottom => truth (negb b)
  | Cmp r x y => Cmp (if b then r else opposite r) x y
  | Not f => push (negb b) f
  | And f g => (if b then And else Or) (push b f) (push b g)
  | Or f g => (if b then Or else And) (push b f) (push b g)
  | Imp f g => (if b then Or else And) (push (negb b) f) (push b g)
  end.

Lemma push_holds v f :
  (holds v (push true f) <-> holds v f) /\ (holds v (push false f) <-> ~ holds v f)
  /\ (holds v f \/ ~ holds v f).
Proof.
  induction f; simpl; try lra; [destruct r; simpl; lra | tauto | ..];
    destruct IHf1 as (-> & -> & ?), IHf2 as (-> & -> & ?); tauto.
Qed.

Definition statement l := implication (push true (conclusion l)) (map (push true) (conditions l)).

Lemma pushed v c fs :
  holds v (implication (push true c) (map (push true) fs)) <-> holds v (implication c fs).
Proof.
  induction fs as [| f fs IH]; [apply push_holds |].
  simpl. now rewrite IH, (proj1 (push_holds v f)).
Qed.

(** * Polynomial identities, in which all that is not a ring operation is an unknown *)

Fixpoint position t ts (j : positive) :=
  match ts with [] => None | u :: ts => if term_beq t u then Some j else position t ts (Pos.succ j) end.

Fixpoint unknowns t ts :=
  let with_ u ts := if existsb (term_beq u) ts then ts else u :: ts in
  match t with
  | Num _ => ts
  | Add a b | Mul a b => unknowns a (unknowns b ts)
  | Neg a | Div a (Num (Zpos _)) | F2 Pow a (Num (Z0 | Zpos _)) => unknowns a ts
  | Div a b => unknowns a (with_ (Div (Num 1) b) ts)
  | _ => with_ t ts
  end.

Definition both {A B C} (f : A -> B -> option C) a b :=
  match a, b with Some a, Some b => f a b | _, _ => None end.

Definition natural f t := match f, t with Pow, Num Z0 => Some N0 | Pow, Num (Zpos p) => Some (Npos p) | _, _ => None end.

Fixpoint polynomial ts t : option (PExpr Q) :=
  let unknown u := option_map (@PEX Q) (position u ts 1) in
  let times := both (fun p q => Some (PEmul p q)) in
  match t with
  | Num z => Some (PEc (z # 1))
  | Add a b => both (fun p q => Some (PEadd p q)) (polynomial ts a) (polynomial ts b)
  | Mul a b => times (polynomial ts a) (polynomial ts b)
  | Neg a => option_map (@PEopp Q) (polynomial ts a)
  | Div a b => times (polynomial ts a)
      match natural Pow b with Some (Npos p) => Some (PEc (1 # p)) | _ => unknown (Div (Num 1) b) end
  | F2 f a b =>
      match natural f b with Some n => option_map (fun p => PEpow p n) (polynomial ts a) | None => unknown t end
  | _ => unknown t
  end.

Definition reduced (op : Q -> Q -> Q) a b := Qred (op a b).

Definition constant t : option Q :=
  match option_map (norm 0%Q 1%Q (reduced Qplus) (reduced Qmult) (reduced Qminus) Qopp Qeq_bool)
          (polynomial (unknowns t []) t)
  with Some (Pc q) => Some q | _ => None end.

Lemma coefficients :
  SORaddon R0 R1 Rplus Rmult Rminus Ropp eq Rle 0%Q 1%Q
    (reduced Qplus) (reduced Qmult) (reduced Qminus) Qopp Qeq_bool Qle_bool Q2R N.to_nat pow.
Proof.
  destruct QSORaddon as [[] ? ? ?]. constructor; auto.
  constructor; auto; intros; unfold reduced; rewrite (Qeq_eqR _ _ (Qred_correct _)); auto.
Qed.

Lemma position_finds t ts : forall i j, position t ts i = Some j ->
  exists k, Pos.to_nat j = (Pos.to_nat i + k)%nat /\ List.nth k ts Pi = t.
Proof.
  induction ts as [| u ts IH]; simpl; intros i j H; [easy |]. destruct (term_beq t u) eqn:E.
  - exists 0%nat. apply internal_term_dec_bl in E. injection H as ->. split; [lia | easy].
  - destruct (IH _ _ H) as (k & ? & ?). exists (S k). split; [lia | easy].
Qed.

Lemma natural_is f t n : natural f t = Some n -> f = Pow /\ t = Num (Z.of_N n).
Proof. destruct f, t as [| [] | | | | | | |]; try easy; now intros [= <-]. Qed.

Lemma polynomial_value v ts t : forall p, polynomial ts t = Some p ->
  PEeval Rplus Rmult Rminus Ropp Q2R N.to_nat pow
    (fun j => value v (List.nth (Pos.to_nat j - 1) ts Pi)) p = value v t.
Proof.
  set (run := PEeval _ _ _ _ _ _ _ _).
  assert (U : forall u p, option_map (@PEX Q) (position u ts 1) = Some p -> run p = value v u).
  { intros u p. destruct (position u ts 1) eqn:E; intros [= <-].
    apply position_finds in E as (k & E & <-). cbn. unfold Env.nth. do 2 f_equal. lia. }
  induction t; intro p; try apply U; cbn [polynomial].
  - intros [= <-]. cbn. unfold Q2R. simpl. field.
  - destruct (polynomial ts t1), (polynomial ts t2); intros [= <-]. cbn. f_equal; auto.
  - destruct (polynomial ts t); intros [= <-]. cbn. f_equal; auto.
  - destruct (polynomial ts t1), (polynomial ts t2); intros [= <-]. cbn. f_equal; auto.
  - destruct (polynomial ts t1); [| easy]. specialize (U (Div (Num 1) t2)).
    destruct (natural Pow t2) as [[] |] eqn:E.
    1, 3: destruct option_map; intros [= <-]; cbn; fold run;
      rewrite IHt1, U by easy; simpl; unfold Rdiv; ring.
    apply natural_is in E as [_ ->]. intros [= <-]. cbn. fold run.
    rewrite IHt1 by easy. unfold Q2R, Rdiv. simpl. ring.
  - destruct (natural f t2) eqn:E; [| apply U]. apply natural_is in E as [-> ->].
    destruct (polynomial ts t1); intros [= <-]. cbn. fold run.
    now rewrite IHt1, <- N_nat_Z, <- INR_IZR_INZ, power_natural.
Qed.

Lemma constant_value v t q : constant t = Some q -> value v t = Q2R q.
Proof.
  unfold constant. destruct polynomial as [p |] eqn:E; [| easy].
  rewrite <- (polynomial_value v _ _ _ E). cbn [option_map].
  etransitivity; [apply (eval_pol_norm Rsor coefficients) |].
  destruct norm; try easy. now injection H as <-.
Qed.

(** * Bounds on exp, from 1 + x <= exp x and 56 squarings with 112 bits after the point *)

Fixpoint squared (n : nat) z := match n with O => z | S n => squared n (Z.shiftr (z * z) 112) end.

Definition below_exp (q : Q) : Q :=
  squared 56 (Z.max 0 (2 ^ 112 + Qfloor (q * inject_Z (2 ^ 56)))) # 2 ^ 112.

Lemma squared_below n : forall z x, (0 <= z)%Z ->
  IZR z <= 2 ^ 112 * exp x -> IZR (squared n z) <= 2 ^ 112 * exp (2 ^ n * x).
Proof.
  induction n; intros z x Z H; [now rewrite pow_O, Rmult_1_l |].
  replace (2 ^ S n * x) with (2 ^ n * (x + x)) by (simpl; ring).
  apply IHn; [apply Z.shiftr_nonneg; nia |]. rewrite Z.shiftr_div_pow2, exp_plus by easy.
  assert (D : (2 ^ 112 * (z * z / 2 ^ 112) <= z * z)%Z) by now apply Z.mul_div_le.
  apply IZR_le in D, Z. rewrite !mult_IZR in D. change (IZR (2 ^ 112)) with (IZR (2 ^ Z.of_nat 112)) in D.
  rewrite <- pow_IZR in D. pose proof (Rmult_le_compat _ _ _ _ Z Z H H). lra.
Qed.

Lemma below_exp_is q : Q2R (below_exp q) <= exp (Q2R q).
Proof.
  unfold below_exp. set (k := Qfloor _). set (z := Z.max _ _).
  assert (H : IZR z <= 2 ^ 112 * exp (Q2R q / 2 ^ 56)).
  { pose proof (exp_pos (Q2R q / 2 ^ 56)). pose proof (exp_ineq1_le (Q2R q / 2 ^ 56)).
    pose proof (Qle_Rle _ _ (Qfloor_le (q * inject_Z (2 ^ 56)))) as F. fold k in F.
    rewrite Q2R_mult in F. unfold Q2R at 1 3 in F. cbn [Qnum Qden inject_Z] in F.
    change (2 ^ 56)%Z with (2 ^ Z.of_nat 56)%Z in F. rewrite <- pow_IZR in F.
    apply Z.max_case; [lra |]. rewrite plus_IZR. change (2 ^ 112)%Z with (2 ^ Z.of_nat 112)%Z. rewrite <- pow_IZR. lra. }
  apply (squared_below 56) in H; [| lia]. replace (2 ^ 56 * _) with (Q2R q) in H by field.
  revert H. generalize (squared 56 z). intros y H. unfold Q2R at 1. cbn [Qnum Qden].
  change (Zpos (2 ^ 112)) with (2 ^ Z.of_nat 112)%Z. rewrite <- pow_IZR. lra.
Qed.

(** * Signs. A comparison says that the [gap] between its sides is > 0, >= 0, = 0 or <> 0. *)

Definition Sub a b := Add a (Neg b).

Definition gap f :=
  match f with
  | Cmp Lt a b => Some (Gt, Sub b a) | Cmp Le a b => Some (Ge, Sub b a)
  | Cmp r a b => Some (r, Sub a b) | _ => None
  end.

Definition signed r t := Cmp r t (Num 0).

Definition sum_sign r s :=
  match r, s with
  | Eq, r | r, Eq => Some r | Ge, Ge => Some Ge | Gt, (Gt | Ge) | Ge, Gt => Some Gt | _, _ => None
  end.

Definition product_sign r s :=
  match r, s with
  | Eq, _ | _, Eq => Some Eq | Gt, r | r, Gt => Some r | Ge, Ge => Some Ge | Ne, Ne => Some Ne
  | _, _ => None
  end.

(** Whether x has the sign r, if m has the sign by_ and m * x the sign s. *)
Definition divides s by_ r :=
  match s, by_, r with
  | Gt, Gt, (Gt | Ge) | (Ge | Eq), Gt, Ge | Eq, (Gt | Ne), Eq | (Gt | Ne), _, Ne => true
  | _, _, _ => false
  end.

Definition combine (sign : Laws.relation -> Laws.relation -> option Laws.relation) op f g :=
  both (fun '(r, a) '(s, b) => option_map (fun r => signed r (op a b)) (sign r s)) (gap f) (gap g).

Definition sign_of q := match Qnum q with Zpos _ => Gt | Z0 => Eq | Zneg _ => Ne end.

(** f holds, since d * (m * gap f - x) is w, where d <> 0 and w = 0. *)
Definition rearranged f m x d w :=
  match gap f, gap m, gap x, gap d, gap w with
  | Some (r, f), Some (by_, m), Some (s, x), Some ((Gt | Ne), d), Some (Eq, w) =>
      match constant (Sub (Mul d (Sub (Mul m f) x)) w) with
      | Some (0 # _) => divides s by_ r | _ => false
      end
  | _, _, _, _, _ => false
  end.

Lemma gap_holds v f r t : gap f = Some (r, t) -> holds v f <-> compare r (value v t) 0.
Proof. destruct f as [| | [] | | | |]; intros [= <- <-]; simpl; lra. Qed.

Lemma sum_holds v f g h : combine sum_sign Add f g = Some h -> holds v f -> holds v g -> holds v h.
Proof.
  unfold combine. destruct (gap f) as [[r a] |] eqn:F, (gap g) as [[s b] |] eqn:G; try easy.
  rewrite (gap_holds v _ _ _ F), (gap_holds v _ _ _ G). destruct r, s; intros [= <-]; simpl; lra.
Qed.

Lemma product_holds v f g h :
  combine product_sign Mul f g = Some h -> holds v f -> holds v g -> holds v h.
Proof.
  unfold combine. destruct (gap f) as [[r a] |] eqn:F, (gap g) as [[s b] |] eqn:G; try easy.
  rewrite (gap_holds v _ _ _ F), (gap_holds v _ _ _ G). destruct r, s; intros [= <-]; simpl; nra.
Qed.

Lemma rearranged_holds v f m x d w : rearranged f m x d w = true ->
  holds v m -> holds v x -> holds v d -> holds v w -> holds v f.
Proof.
  unfold rearranged.
  destruct (gap f) as [[r f'] |] eqn:F; [rewrite (gap_holds v _ _ _ F) | easy].
  destruct (gap m) as [[b m'] |] eqn:M; [rewrite (gap_holds v _ _ _ M) | easy].
  destruct (gap x) as [[s x'] |] eqn:X; [rewrite (gap_holds v _ _ _ X) | easy].
  destruct (gap d) as [[e d'] |] eqn:D; [rewrite (gap_holds v _ _ _ D) | easy].
  destruct (gap w) as [[z w'] |] eqn:W; [rewrite (gap_holds v _ _ _ W) | now destruct e].
  intros H Hm Hx Hd Hw.
  assert (E : divides s b r = true /\ value v x' = value v m' * value v f').
  { destruct e; try discriminate; destruct z; try discriminate;
      destruct constant as [[[] ?] |] eqn:C; try discriminate; apply (constant_value v) in C;
      unfold Q2R in C; simpl in C, Hd, Hw; (split; [easy |]);
      apply Rmult_eq_reg_l with (value v d'); lra. }
  destruct E as [E V]. rewrite V in Hx. clear - E Hm Hx.
  destruct s; try discriminate; destruct b; try discriminate; destruct r; try discriminate;
    simpl in *; nra.
Qed.

(** * Proofs. Facts are known by their labels. *)

Inductive proof :=
  | Fact (n : positive) | Have (n : positive) (p q : proof)
  | Use (l : law) (args : list term) | Apply (p q : proof)
  | First (p : proof) | Second (p : proof) | Both (p q : proof)
  | Left (p : proof) (g : formula) | Right (f : formula) (p : proof)
  | Either (f : formula) | Cases (p : proof) (m : positive) (q : proof) (n : positive) (r : proof)
  | Absurd (f : formula) (p : proof)
  | Const (t : term) | Square (t : term) | Scale (t : term) (p : proof)
  | Plus (p q : proof) | Times (p q : proof) | By (f : formula) (m x d w : proof)
  | Same (c : term) (ts : list term) (p : proof)
  | Whole (z : Z) | BelowExp (c x : term).

Definition Nothing := Const (Num 0).
Definition Unit := Const (Num 1).
Definition As f x := By f Unit x Unit Nothing.

Definition provided (b : bool) (f : formula) := if b then Some f else None.

Fixpoint infer (known : PositiveMap.t formula) p : option formula :=
  let given n f := infer (PositiveMap.add n f known) in
  match p with
  | Fact n => PositiveMap.find n known
  | Have n p q => match infer known p with Some f => given n f q | None => None end
  | Use l args => Some (put_in args (statement l))
  | Apply p q =>
      match infer known p, infer known q with
      | Some (Imp f g), Some h => provided (formula_beq f h) g | _, _ => None
      end
  | First p => match infer known p with Some (And f _) => Some f | _ => None end
  | Second p => match infer known p with Some (And _ g) => Some g | _ => None end
  | Both p q => both (fun f g => Some (And f g)) (infer known p) (infer known q)
  | Left p g => option_map (fun f => Or f g) (infer known p)
  | Right f p => option_map (Or f) (infer known p)
  | Either f => Some (Or f (push false f))
  | Cases p m q n r =>
      match infer known p with
      | Some (Or f g) => both (fun a b => provided (formula_beq a b) a) (given m f q) (given n g r)
      | _ => None
      end
  | Absurd f p =>
      match infer known p with Some g => provided (formula_beq g (truth false)) f | None => None end
  | Const t => option_map (fun q => signed (sign_of q) t) (constant t)
  | Square t => Some (signed Ge (Mul t t))
  | Scale t p =>
      match infer known p with Some (Cmp Eq a b) => Some (signed Eq (Mul t (Sub a b))) | _ => None end
  | Plus p q => both (combine sum_sign Add) (infer known p) (infer known q)
  | Times p q => both (combine product_sign Mul) (infer known p) (infer known q)
  | By f m x d w =>
      match infer known m, infer known x, infer known d, infer known w with
      | Some m, Some x, Some d, Some w => provided (rearranged f m x d w) f | _, _, _, _ => None
      end
  | Same c ts p =>
      match infer known p with
      | Some (Cmp Eq a b) => Some (Cmp Eq (put (a :: ts) c) (put (b :: ts) c)) | _ => None
      end
  | Whole z => Some (Cmp Eq (F1 Floor (Num z)) (Num z))
  | BelowExp c x =>
      both (fun k q => provided (Qle_bool k (below_exp q)) (Cmp Le c (F1 Exp x)))
        (constant c) (constant x)
  end.

Definition all_hold v (known : PositiveMap.t formula) :=
  forall n f, PositiveMap.find n known = Some f -> holds v f.

Lemma all_hold_add v known n f : all_hold v known -> holds v f -> all_hold v (PositiveMap.add n f known).
Proof.
  intros K H m g. rewrite PositiveMapAdditionalFacts.gsspec.
  destruct PositiveMap.E.eq_dec; [now intros [= <-] | apply K].
Qed.

Ltac take_apart :=
  repeat match goal with
  | H : None = Some _ |- _ => discriminate H
  | H : Some _ = Some _ |- _ => injection H as <-
  | H : context [match ?x with _ => _ end] |- _ => destruct x eqn:?
  | H : formula_beq _ _ = true |- _ => apply internal_formula_dec_bl in H; subst
  end.

Lemma infer_holds v p : forall known f, infer known p = Some f -> all_hold v known -> holds v f.
Proof.
  induction p; intros known h H K; cbn [infer] in H;
    unfold both, option_map, provided in H; take_apart;
    repeat match goal with
    | IH : forall k f, infer k ?p = _ -> _, E : infer _ ?p = _ |- _ =>
        specialize (IH _ _ E); try specialize (IH K)
    end;
    try solve [simpl in *; intuition eauto using all_hold_add, whole, sum_holds, product_holds, rearranged_holds].
  - apply put_in_holds, pushed, valid.
  - pose proof (push_holds v f). simpl. tauto.
  - simpl in IHp. lra.
  - simpl. rewrite (constant_value v t q) by easy. destruct q as [n d]. unfold Q2R, sign_of. simpl.
    assert (0 < / IZR (Zpos d)) by now apply Rinv_0_lt_compat, IZR_lt.
    destruct n as [| n | n]; simpl; [lra | pose proof (IZR_lt 0 (Zpos n) eq_refl) |
      pose proof (IZR_lt (Zneg n) 0 eq_refl)]; nra.
  - simpl. nra.
  - simpl in *. nra.
  - simpl in *. assert (E : forall u, value v (put (a :: ts) u) = value v (put (b :: ts) u)); [| apply E].
    induction u as [[] | | | | | | | |]; simpl; congruence.
  - simpl. rewrite (constant_value v c q), (constant_value v x q0) by easy.
    eapply Rle_trans; [| apply below_exp_is]. now apply Qle_Rle, Qle_bool_iff.
Qed.

(** The conditions have the labels 1, 2, ... *)
Fixpoint check known (n : positive) fs c p :=
  match fs with
  | [] => match infer known p with Some f => formula_beq f (push true c) | None => false end
  | f :: fs => check (PositiveMap.add n (push true f) known) (Pos.succ n) fs c p
  end.

Theorem sound fs c p :
  check (PositiveMap.empty _) 1 fs c p = true -> forall v, holds v (implication c fs).
Proof.
  intros H v. assert (K : all_hold v (PositiveMap.empty _)) by (intros n f; now rewrite PositiveMap.gempty).
  revert H K. generalize (PositiveMap.empty formula) 1%positive.
  induction fs as [| f fs IH]; simpl; intros known n H K.
  - take_apart; [| easy]. apply push_holds. eauto using infer_holds.
  - intro. apply (IH _ _ H), all_hold_add, push_holds; easy.
Qed.

Ltac by_checking p := apply (sound _ _ p); vm_cast_no_check (eq_refl true).
