/-! ## The rules of certificates, as lemmas. These are proved, and need not be read. -/

namespace General
open Lean.Grind Classical
variable {R K α : Type} [CommRing R] [Reals K] {D C : List Int} {c d : Int → Prop} {f g : Int → R}

/-! ### Ranges -/

@[grind =] theorem mem_range {a b j : Int} : j ∈ range a b ↔ a ≤ j ∧ j ≤ b := by
  simp only [range, List.mem_map, List.mem_range]
  exact ⟨by omega, fun _ => ⟨(j - a).toNat, by omega⟩⟩
@[grind ←] theorem nodup_range (a b : Int) : (range a b).Nodup :=
  List.pairwise_map.mpr (List.nodup_range.imp (by omega))
theorem exists_in_range {a b : Int} (h : a ≤ b ∧ c a ∨ a + 1 ≤ b ∧ c (a + 1) ∨ a + 2 ≤ b ∧ c (a + 2) ∨ a ≤ b ∧ c b) :
    ∃ j, j ∈ range a b ∧ c j := by
  rcases h with h | h | h | h <;> exact ⟨_, mem_range.mpr (by omega), h.2⟩
theorem exists_in_set (h : ∃ j, j ∈ D) : ∃ j, j ∈ D ∧ True := h.imp fun _ h => ⟨h, trivial⟩
theorem casts (K : Type) [Reals K] (a b : Int) :
    (a < b → (a : K) + 1 ≤ b) ∧ (a = b → (a : K) = b) ∧ (b < a → (b : K) + 1 ≤ a) := by
  have (a b : Int) (h : a < b) : (a : K) + 1 ≤ b := by
    have := OrderedRing.nonneg_intCast_of_nonneg (R := K) (b - a - 1) (by omega)
    simp only [Ring.intCast_sub, Ring.intCast_one] at this; grind only
  exact ⟨this a b, congrArg _, this b a⟩

/-! ### Sums -/

theorem inside {β : Sort _} {f : α → β} {a x : α} (h : a = x) : f a = f x := congrArg f h
theorem both {β γ : Sort _} {f : α → β → γ} {a x : α} {b y : β} (left : a = x) (right : b = y) : f a b = f x y :=
  congr (congrArg f left) right
theorem sum_congr (hc : ∀ j, j ∈ D → c j = d j) (h : ∀ j, j ∈ D → d j → f j = g j) :
    sum D c f = sum D d g := by
  induction D <;> simp only [sum] <;> grind
theorem sum_same (h : ∀ j, j ∈ D → c j → f j = g j) : sum D c f = sum D c g := sum_congr (fun _ _ => rfl) h
theorem branch_congr {p q : Prop} {a b x y : α} (h : p = q) (yes : q → a = x) (no : ¬q → b = y) :
    (if p then a else b) = if q then x else y := ite_congr h yes no
theorem sum_indicator (h : ∀ j, j ∈ D → (if c j then f j else 0) = if d j then g j else 0) :
    sum D c f = sum D d g := by
  induction D <;> simp_all only [sum, List.mem_cons, forall_eq_or_imp, implies_true]

structure Linear (L : (α → R) → R) : Prop where
  additive (f g : α → R) : L (fun x => f x + g x) = L f + L g
  scales (a : R) (f : α → R) : L (fun x => a * f x) = a * L f

namespace Linear
variable {L : (α → R) → R} {f g : α → R} {a b : R}
theorem leaf (_ : Linear L) (f) : L f = L f := rfl
theorem add (l : Linear L) (hf : L f = a) (hg : L g = b) : L (fun x => f x + g x) = a + b := by
  rw [l.additive, hf, hg]
theorem mul (l : Linear L) (b) (h : L f = a) : L (fun x => b * f x) = b * a := by rw [l.scales, h]
theorem zero (l : Linear L) : L (fun _ => 0) = 0 := by simpa only [Semiring.zero_mul] using l.scales 0 fun _ => 0
theorem via (_ : Linear L) (h : L f = a) (inside : ∀ x, g x = f x) (outside : a = b) : L g = b := by
  rw [funext inside, h, outside]
theorem sum (l : Linear L) (f : Int → α → R) : L (fun x => sum D c (f · x)) = sum D c fun j => L (f j) := by
  induction D with
  | nil => exact l.zero
  | cons j D ih => by_cases c j <;> simp only [General.sum, l.additive, l.zero, if_true, if_false, *]
end Linear

theorem linear_sum (D c) : Linear (sum (R := R) D c) := by
  constructor <;> intros <;> induction D <;> simp only [sum, *] <;> grind
theorem linear_mean [Div R] [Inv R] (div : ∀ a b : R, a / b = a * b⁻¹) (D c) :
    Linear fun f : Int → R => sum D c f / sum D c fun _ => 1 := by
  constructor <;> intros <;> simp only [div, (linear_sum D c).additive, (linear_sum D c).scales] <;> grobner

theorem swap {L : (α → R) → R} (l : Linear L) {F : α → R} {G : Int → α → R} (a : α → R) (b : α → Int → R)
    (before : ∀ x, F x = a x * sum D c (b x)) (after : ∀ j x, G j x = a x * b x j) :
    L F = sum D c fun j => L (G j) := by
  rw [← l.sum]; exact congrArg L (funext fun x => by simp only [before, after, (linear_sum D c).scales])
theorem swap_sums {d e : Int → Int → Prop} {G : Int → Int → R} (a : Int → R) (b : Int → Int → R)
    (before : ∀ i, f i = a i * sum D (d i) (b i)) (after : ∀ j i, G j i = a i * b i j)
    (both : ∀ j i, e j i ↔ c i ∧ d i j) : sum C c f = sum D every fun j => sum C (e j) (G j) := by
  rw [swap (linear_sum C c) (D := D) (c := every) (G := fun j i => a i * if d i j then b i j else 0) a
    (fun i j => if d i j then b i j else 0) (fun i => by rw [before]; exact congrArg _ (sum_indicator (by simp)))
    fun _ _ => rfl]
  exact sum_same fun j _ _ => sum_indicator (by grind)

theorem sum_none (h : ∀ j, j ∈ D → ¬c j) : sum D c f = 0 := by induction D <;> simp only [sum] <;> grind
theorem partition {e : Int → Prop} (h : ∀ j, (c j ↔ d j ∨ e j) ∧ ¬(d j ∧ e j)) :
    sum D c f = sum D d f + sum D e f := by
  induction D <;> simp only [sum] <;> grind
theorem split (t : Int) (nodup : D.Nodup) (mem : t ∈ D) (h : c t) (rest : ∀ j, d j ↔ c j ∧ j ≠ t) :
    sum D c f = f t + sum D d f := by
  have single : sum D (· = t) f = f t := by
    induction D with
    | nil => cases mem
    | cons j D ih => have := @sum_none R _ D (· = t) f; simp only [sum]; grind
  rw [← single]; exact partition (by grind)
theorem restrict (hD : D.Nodup) (hC : C.Nodup) (h : ∀ j, j ∈ D ∧ c j ↔ j ∈ C ∧ d j) : sum D c f = sum C d f := by
  induction D generalizing d with
  | nil => exact (sum_none (by grind)).symm
  | cons j D ih =>
    have ⟨_, hD⟩ := List.nodup_cons.mp hD
    by_cases hj : c j
    · rw [sum, split (d := fun i => d i ∧ i ≠ j) j hC (by grind) (by grind) (by grind), if_pos hj, ih hD]; grind
    · rw [sum, if_neg hj, ih (d := d) hD (by grind)]; grobner
theorem count {a b : Int} (points : List Int) (ends : a - 1 ≤ b) (nodup : points.Nodup)
    (mem : ∀ t ∈ points, t ∈ range a b) (h : ∀ j, c j ↔ j ∉ points) :
    sum (range a b) c (fun _ => (1 : R)) = ((b + 1 - a - points.length : Int) : R) := by
  induction points generalizing c with
  | nil =>
    have (D : List Int) : sum D c (fun _ => (1 : R)) = ((D.length : Int) : R) := by
      induction D <;> simp [sum, Ring.intCast_zero, Ring.intCast_add, Ring.intCast_one, *]; grobner
    rw [this]; congr 1; simp [range]; omega
  | cons t points ih =>
    have := ih (c := (· ∉ points)) (by grind) (by grind) (by simp)
    rw [split (d := c) t (nodup_range a b) (by grind) (by grind) (by grind)] at this
    simp only [List.length_cons, Int.natCast_add, Int.cast_ofNat_Int, Ring.intCast_sub, Ring.intCast_add,
      Ring.intCast_one] at this ⊢
    grobner
theorem telescope {a b : Int} (F : Int → R) (ends : a - 1 ≤ b) (h : ∀ j, j ∈ range a b → f j = F j + -F (j + -1)) :
    sum (range a b) every f = F b + -F (a + -1) := by
  obtain ⟨n, rfl⟩ := Int.le.dest ends
  induction n with
  | zero => rw [sum_none (by grind)]; grind
  | succ n ih =>
    rw [split (d := (· ≠ a + n)) (a + n) (nodup_range ..) (by grind) trivial (by simp),
      restrict (C := range a (a - 1 + n)) (d := every) (nodup_range ..) (nodup_range ..) (by grind),
      ih (by omega) (by grind), h _ (by grind), show a + n + -1 = a - 1 + n by omega,
      show a - 1 + (n + 1 : Nat) = a + n by omega]
    grobner

/-! ### Products and extremes -/

theorem prod_congr (hc : ∀ j, j ∈ D → c j = d j) (h : ∀ j, j ∈ D → d j → f j = g j) :
    prod D c f = prod D d g := by
  induction D <;> simp only [prod] <;> grind
theorem cast_self (n : Int) : @Int.cast Int Ring.intCast n = n := rfl
theorem count_factors {x : K} {n : Int} (h : sum D c (fun _ => (1 : Int)) = n) : prod D c (fun _ => x) = x ^ n := by
  suffices ∃ m : Nat, sum D c (fun _ => (1 : Int)) = m ∧ prod D c (fun _ => x) = x ^ m by
    obtain ⟨m, length, power⟩ := this; rw [← h, length, power, Field.zpow_natCast]
  clear h
  induction D with
  | nil => exact ⟨0, rfl, (Semiring.pow_zero x).symm⟩
  | cons j D ih =>
    obtain ⟨m, length, power⟩ := ih
    simp only [sum, prod, length, power]; split
    · exact ⟨m + 1, by omega, by rw [Semiring.pow_succ]; grobner⟩
    · exact ⟨m, by omega, Semiring.one_mul _⟩
theorem indicator_all {p : Prop} (h : p ↔ ∀ j, j ∈ D → c j → d j) :
    (if p then 1 else 0 : R) = prod D c fun j => if d j then 1 else 0 := by
  induction D generalizing p with
  | nil => simp_all [prod]
  | cons j D ih =>
    rw [prod, ← ih Iff.rfl]; rw [List.forall_mem_cons] at h
    generalize (∀ j, j ∈ D → c j → d j) = rest at h; clear ih; grind
theorem indicator_any {p : Prop} (h : p ↔ ∃ j, j ∈ D ∧ c j ∧ d j) :
    (if p then 1 else 0 : R) = 1 + -prod D c fun j => 1 + -if d j then 1 else 0 := by
  have := indicator_all (R := R) (D := D) (c := c) (d := (¬d ·)) (p := ¬p) (by simp [h])
  rw [prod_congr (d := c) (g := fun j => 1 + -if d j then 1 else 0) (fun _ _ => rfl) (by clear h this; grind)] at this
  rw [← this]; clear h this; grind

attribute [grind =] smaller.eq_1 larger.eq_1 absolute.eq_1
theorem extreme_congr {pick} {f g : Int → K} (hc : ∀ j, j ∈ D → c j = d j) (h : ∀ j, j ∈ D → d j → f j = g j) :
    extreme pick D c f = extreme pick D d g := by
  unfold extreme
  rw [List.filter_congr (q := (d ·)) fun j mem => by simp only [hc j mem],
    List.map_congr_left (g := g) fun j mem => h j (List.mem_filter.mp mem).1 (by simpa using (List.mem_filter.mp mem).2)]
theorem each_term {pick} {f : Int → K} (P : K → Prop) (joint : ∀ a b, P (pick a b) ↔ P a ∧ P b)
    (some : ∃ j, j ∈ D ∧ c j) : P (extreme pick D c f) ↔ ∀ j, j ∈ D → c j → P (f j) := by
  have terms (Q : K → Prop) : (∀ j, j ∈ D → c j → Q (f j)) ↔ ∀ x ∈ (D.filter (c ·)).map f, Q x := by
    simp only [List.forall_mem_map, List.mem_filter, decide_eq_true_eq, and_imp]
  have none := terms fun _ => False
  rw [terms, extreme]
  generalize (D.filter (c ·)).map f = l at none
  match l with
  | [] => exact some.elim fun j h => (none.mpr (by simp) j h.1 h.2).elim
  | first :: rest => clear none; induction rest <;> simp_all only [List.foldr, List.forall_mem_cons] <;> grind

/-! ### Draws -/

/-- `F` reads only the draws in `A`. -/
def Reads (A : Nat → Int → Prop) (F : World → R) : Prop :=
  ∀ ω ω' : World, (∀ k i, A k i → ω k i = ω' k i) → F ω = F ω'

/-- With each draw in `A`, those that its law reads are in `A` too. -/
def Closed (draws : List (Family R)) (A : Nat → Int → Prop) : Prop :=
  Each (fun k f => ∀ i y, A k i → Reads A (f.mass i · y)) 0 draws

def Valid (draws : List (Family R)) : Prop :=
  Each (fun k f => f.indices.Nodup ∧ (∀ i ∈ f.indices, ∀ ω, sum (f.outcomes i) every (f.mass i ω) = 1) ∧
    ∀ i y, Reads (fun l _ => l < k) (f.mass i · y)) 0 draws

variable {draws : List (Family R)} {l : List (Site R)} {A B : Nat → Int → Prop} {F H : World → R}

omit [CommRing R] in
theorem each_site {P : Nat → Family R → Prop} {k} (h : Each P k draws) :
    ∀ s ∈ sites k draws, P s.1 s.2.2 ∧ s.2.1 ∈ s.2.2.indices ∧ k ≤ s.1 := by
  induction draws generalizing k with
  | nil => simp [sites]
  | cons f rest ih => have := ih h.2; have := h.1; simp only [sites, List.mem_append, List.mem_map]; grind

/-- No draw is made twice, and families are drawn in order. -/
def InOrder (l : List (Site R)) : Prop := l.Pairwise fun s t => s.1 < t.1 ∨ s.1 = t.1 ∧ s.2.1 ≠ t.2.1

theorem Valid.inOrder (v : Valid draws) : InOrder (sites 0 draws) := by
  unfold Valid at v; generalize 0 = k at v ⊢
  induction draws generalizing k with
  | nil => exact .nil
  | cons f rest ih =>
    refine List.pairwise_append.mpr ⟨List.pairwise_map.mpr (v.1.1.imp (by simp)), ih _ v.2, fun s hs t ht => ?_⟩
    have := (each_site v.2 t ht).2.2; grind

def Total (l : List (Site R)) : Prop := ∀ s ∈ l, ∀ ω, sum (s.2.2.outcomes s.2.1) every (s.2.2.mass s.2.1 ω) = 1

theorem Valid.total (v : Valid draws) : Total (sites 0 draws) :=
  fun s hs => have h := each_site v s hs; h.1.2.1 _ h.2.1
theorem weighted_const (h : sum D c f = 1) (a : R) : sum D c (fun y => f y * a) = a := by
  simp only [CommSemiring.mul_comm _ a, (linear_sum D c).scales, h, Semiring.mul_one]

theorem linear_average (l : List (Site R)) : ∀ ω, Linear (average · l ω) := by
  induction l with
  | nil => exact fun _ => ⟨fun _ _ => rfl, fun _ _ => rfl⟩
  | cons s l ih =>
    refine fun ω => ⟨fun F H => ?_, fun a F => ?_⟩ <;>
      simp only [average, (ih _).additive, (ih _).scales, ← (linear_sum ..).additive, ← (linear_sum ..).scales] <;>
      exact sum_same (by grobner)
theorem linear_E (draws : List (Family R)) : Linear (E draws) := linear_average ..
theorem average_const (t : Total l) (a : R) (ω) : average (fun _ => a) l ω = a := by
  induction l generalizing ω with
  | nil => rfl
  | cons s l ih => simp only [average, ih fun s h => t s (.tail _ h), weighted_const (t s (.head _) ω)]
theorem Valid.const (v : Valid draws) (a : R) : E draws (fun _ => a) = a := average_const v.total ..

theorem average_congr (o : InOrder l) (ω : World)
    (h : ∀ ω' : World, (∀ s ∈ l, ω' s.1 s.2.1 ∈ s.2.2.outcomes s.2.1) →
      (∀ k i, (∀ s ∈ l, ¬(k = s.1 ∧ i = s.2.1)) → ω' k i = ω k i) → F ω' = H ω') :
    average F l ω = average H l ω := by
  induction l generalizing ω with
  | nil => exact h ω (by simp) (by simp)
  | cons s l ih =>
    have ⟨later, o⟩ := List.pairwise_cons.mp o
    refine sum_same fun y hy _ => congrArg _ (ih o _ fun ω' made kept => h ω' ?_ fun k i new => ?_)
    · refine List.forall_mem_cons.mpr ⟨?_, made⟩
      rw [kept _ _ fun t ht => by have := later t ht; omega]; simpa [World.set]
    · have ⟨first, rest⟩ := List.forall_mem_cons.mp new
      rw [kept k i rest, World.set, if_neg first]
theorem Valid.congr (v : Valid draws) (h : ∀ ω, Possible draws ω → F ω = H ω) : E draws F = E draws H := by
  refine average_congr v.inOrder _ fun ω made _ => h ω ?_
  clear v h ‹∀ _ _, _›; unfold Possible; generalize 0 = k at made ⊢
  induction draws generalizing k with
  | nil => trivial
  | cons f rest ih =>
    exact ⟨fun i hi => made (k, i, f) (by simp [sites, hi]), ih _ fun s hs => made s (by simp [sites, hs])⟩

def Within (l : List (Site R)) (A : Nat → Int → Prop) : Prop :=
  ∀ s ∈ l, ∀ y, A s.1 s.2.1 → Reads A (s.2.2.mass s.2.1 · y)

theorem Closed.within (h : Closed draws A) : Within (sites 0 draws) A := fun s hs => (each_site h s hs).1 _
theorem Reads.set (h : Reads A F) {k i} (out : ¬A k i) (ω : World) (y) : F (ω.set k i y) = F ω :=
  h _ _ (by grind [World.set])
theorem Reads.average (h : Reads A F) (t : Total l) (w : Within l A) : Reads A (average F l) := by
  induction l with
  | nil => exact h
  | cons s l ih =>
    have ⟨ts, t⟩ := List.forall_mem_cons.mp t
    have ⟨ws, w⟩ := List.forall_mem_cons.mp w
    intro ω ω' same
    by_cases a : A s.1 s.2.1
    · exact sum_same fun y _ _ => congr (congrArg _ (ws y a ω ω' same)) (ih t w _ _ (by grind [World.set]))
    · simp only [General.average, (ih t w).set a, weighted_const (ts _), ih t w ω ω' same]

theorem Valid.independent (v : Valid draws) (A B) (F H) (apart : ∀ k i, A k i → ¬B k i)
    (closedA : Closed draws A) (closedB : Closed draws B) (hF : Reads A F) (hH : Reads B H) :
    E draws (fun ω => F ω * H ω) = E draws F * E draws H := by
  have t := v.total; have wA := closedA.within; have wB := closedB.within
  unfold E; generalize sites 0 draws = l, World.start = ω at t wA wB
  induction l generalizing ω with
  | nil => rfl
  | cons s l ih =>
    have ⟨ts, t⟩ := List.forall_mem_cons.mp t
    have wA := (List.forall_mem_cons.mp wA).2
    have wB := (List.forall_mem_cons.mp wB).2
    simp only [average, ih _ t wA wB]
    by_cases a : A s.1 s.2.1
    · simp only [(hH.average t wB).set (apart _ _ a), weighted_const (ts _)]
      rw [CommSemiring.mul_comm, ← (linear_sum ..).scales]; exact sum_same (by grobner)
    · simp only [(hF.average t wA).set a, weighted_const (ts _)]
      rw [← (linear_sum ..).scales]; exact sum_same (by grobner)

omit [CommRing R] in
theorem Closed.union {A : Int → Nat → Int → Prop} (h : ∀ j, Closed draws (A j)) :
    Closed draws fun k i => ∃ j, c j ∧ A j k i := by
  unfold Closed at *; generalize 0 = k at h ⊢
  induction draws generalizing k with
  | nil => trivial
  | cons f rest ih =>
    exact ⟨fun i y ⟨j, hc, a⟩ ω ω' same => (h j).1 i y a ω ω' fun l m a => same l m ⟨j, hc, a⟩, ih _ fun j => (h j).2⟩
theorem Valid.independent_factors (v : Valid draws) (A : Int → Nat → Int → Prop) (F : Int → World → R) (nodup : D.Nodup)
    (apart : ∀ j, j ∈ D → ∀ m, m ∈ D → c j → c m → j ≠ m → ∀ k i, A j k i → ¬A m k i)
    (closed : ∀ j, Closed draws (A j)) (hF : ∀ j, Reads (A j) (F j)) :
    E draws (fun ω => prod D c (F · ω)) = prod D c fun j => E draws (F j) := by
  induction D with
  | nil => exact v.const 1
  | cons j D ih =>
    have ⟨new, nodup⟩ := List.nodup_cons.mp nodup
    simp only [prod, ← ih nodup fun j hj m hm => apart j (.tail _ hj) m (.tail _ hm)]
    by_cases hj : c j <;> simp only [hj, if_true, if_false, Semiring.one_mul]
    exact v.independent (A j) (fun k i => ∃ m, (m ∈ D ∧ c m) ∧ A m k i) _ _
      (fun k i a ⟨m, hm, b⟩ => apart j (.head _) m (.tail _ hm.1) hj hm.2 (fun same => new (same ▸ hm.1)) k i a b)
      (closed j) (.union closed) (hF j)
      fun ω ω' same => prod_congr (fun _ _ => rfl) fun m mem hm => hF m ω ω' fun k i a => same k i ⟨m, ⟨mem, hm⟩, a⟩

theorem Valid.expand (v : Valid draws) (k : Nat) (i : Int) (f : Family R) (A) (F : Int → World → R)
    (family : draws[k]? = some f) (mem : i ∈ f.indices) (out : ¬A k i) (closed : Closed draws A)
    (hF : ∀ y, Reads A (F y)) :
    E draws (fun ω => F (ω k i) ω) = E draws fun ω => sum (f.outcomes i) every fun y => f.mass i ω y * F y ω := by
  have site (n) : (n + k, i, f) ∈ sites n draws := by
    clear v closed out
    induction draws generalizing n k with
    | nil => cases family
    | cons g rest ih =>
      cases k with
      | zero => simp_all [sites]
      | succ k => exact List.mem_append_right _ (Nat.add_right_comm n 1 k ▸ ih k family (n + 1))
  replace site := Nat.zero_add k ▸ site 0
  have earlier := (each_site v _ site).1.2.2 i
  have t := v.total; have w := closed.within; have o := v.inOrder
  unfold E; generalize sites 0 draws = l, World.start = ω at t w o site
  induction l generalizing ω with
  | nil => cases site
  | cons s l ih =>
    obtain ⟨ts, t'⟩ := List.forall_mem_cons.mp t
    have w' := (List.forall_mem_cons.mp w).2
    obtain ⟨later, o'⟩ := List.pairwise_cons.mp o
    obtain rfl | site := List.mem_cons.mp site
    case inr => simp only [average, ih _ t' w' o' site]
    have left (y) : average (fun ω => F (ω k i) ω) l (ω.set k i y) = average (F y) l ω := by
      rw [← ((hF y).average t' w').set out ω y]
      refine average_congr o' _ fun ω' _ kept => ?_
      rw [kept k i fun t ht => by have := later t ht; grind]; simp [World.set]
    have right (z) : average (fun ω => sum (f.outcomes i) every fun y => f.mass i ω y * F y ω) l (ω.set k i z)
        = sum (f.outcomes i) every fun y => f.mass i ω y * average (F y) l ω := by
      have lin := linear_average l (ω.set k i z)
      simp only [← fun y => ((hF y).average t' w').set out ω z, ← lin.scales, ← lin.sum]
      refine average_congr o' _ fun ω' _ kept => sum_same fun y _ _ => congrArg (· * _) (earlier y _ _ fun n j h => ?_)
      rw [kept n j fun t ht => by have := later t ht; grind]; grind [World.set]
    simp only [average, left, right, weighted_const (ts ω)]

/-! ### Derivatives -/

namespace Dual
variable {a b : Dual K}
theorem div_eq (a b : Dual K) : a / b = a * b⁻¹ := rfl
theorem value_inv : a⁻¹.value = a.value⁻¹ := rfl
theorem slope_inv : a⁻¹.slope = -a.slope * a.value⁻¹ * a.value⁻¹ := rfl
theorem value_div : (a / b).value = a.value / b.value := (Field.div_eq_mul_inv ..).symm
theorem slope_div : (a / b).slope = (a.slope + -(a.value / b.value * b.slope)) / b.value := by
  simp only [div_eq, slope_mul, value_inv, slope_inv, Field.div_eq_mul_inv]
  generalize b.value⁻¹ = r; grobner
theorem value_number (n) : (no_index (OfNat.ofNat n) : Dual K).value = OfNat.ofNat n := rfl
theorem slope_number (n) : (no_index (OfNat.ofNat n) : Dual K).slope = 0 := rfl
theorem value_cast (n : Int) : (n : Dual K).value = n := rfl
theorem slope_cast (n : Int) : (n : Dual K).slope = 0 := rfl
theorem value_pow (n : Nat) : (a ^ n).value = a.value ^ n := by
  induction n <;> simp only [Semiring.pow_zero, Semiring.pow_succ, value_mul, value_number, *]
theorem slope_pow (n : Nat) : (a ^ n).slope = n * a.value ^ (n - 1) * a.slope := by
  induction n with
  | zero => simp only [Semiring.pow_zero, slope_number, Semiring.natCast_zero, Semiring.zero_mul]
  | succ n ih =>
    rw [Semiring.pow_succ, slope_mul, ih, value_pow]
    cases n <;> simp only [Nat.add_sub_cancel, Semiring.natCast_succ, Semiring.natCast_zero, Semiring.pow_succ] <;> grobner
theorem value_ite (p : Prop) [Decidable p] : (if p then a else b).value = if p then a.value else b.value := apply_ite ..
theorem slope_ite (p : Prop) [Decidable p] : (if p then a else b).slope = if p then a.slope else b.slope := apply_ite ..
theorem value_sum (f : Int → Dual K) : (sum D c f).value = sum D c fun j => (f j).value := by
  induction D <;> simp only [sum, value_add, value_ite, value_number, *]
theorem slope_sum (f : Int → Dual K) : (sum D c f).slope = sum D c fun j => (f j).slope := by
  induction D <;> simp only [sum, slope_add, slope_ite, slope_number, *]
def values (f : Family (Dual K)) : Family K := ⟨f.indices, f.outcomes, fun i ω y => (f.mass i ω y).value⟩
theorem value_E {moving : List (Family (Dual K))} {draws} (h : moving.map values = draws) (F : World → Dual K) :
    (E moving F).value = E draws fun ω => (F ω).value := by
  have each (k) : sites k (moving.map values) = (sites k moving).map fun s => (s.1, s.2.1, values s.2.2) := by
    clear h; induction moving generalizing k <;> simp [sites, *]; rfl
  rw [← h, E, E, each]; generalize sites 0 moving = l, World.start = ω
  induction l generalizing ω <;> simp only [average, List.map, value_sum, value_mul, *] <;> rfl
theorem cancel (h : a.value ≠ 0) : a * a⁻¹ = 1 := by
  ext <;> simp only [value_mul, slope_mul, value_inv, slope_inv, value_number, slope_number] <;> grind
end Dual

theorem sum_zero : sum D c (fun _ => (0 : R)) = 0 := (linear_sum D c).zero
theorem zero_div (a : K) : 0 / a = 0 := by grind

/-- Takes values and slopes down to the givens. -/
macro "differentiate" : tactic => `(tactic| try simp only [Dual.value_add, Dual.slope_add, Dual.value_neg,
  Dual.slope_neg, Dual.value_mul, Dual.slope_mul, Dual.value_inv, Dual.slope_inv, Dual.value_div, Dual.slope_div,
  Dual.value_number, Dual.slope_number, Dual.value_cast, Dual.slope_cast, Dual.value_pow, Dual.slope_pow,
  Dual.value_ite, Dual.slope_ite, Dual.value_sum, Dual.slope_sum, Dual.const, Dual.log, Dual.exp, Dual.sqrt,
  sum_zero, zero_div, Semiring.mul_zero, Semiring.zero_mul, Semiring.add_zero, AddCommMonoid.zero_add,
  AddCommGroup.neg_zero, ite_self, Nat.reduceSub])

/-! ### Signs -/

theorem div_pos {a b : K} (ha : 0 < a) (hb : 0 < b) : 0 < a / b :=
  Field.div_eq_mul_inv a b ▸ OrderedRing.mul_pos ha (Field.IsOrdered.inv_pos_iff.mpr hb)
theorem pow_pos {a : K} {n : Nat} (h : 0 < a) : 0 < a ^ n := by
  induction n with
  | zero => grind
  | succ n ih => exact Semiring.pow_succ a n ▸ OrderedRing.mul_pos ih h
theorem sum_pos {f : Int → K} (some : ∃ j, j ∈ D ∧ c j) (h : ∀ j, j ∈ D → c j → 0 < f j) : 0 < sum D c f := by
  suffices 0 ≤ sum D c f ∧ ((∃ j, j ∈ D ∧ c j) → 0 < sum D c f) from this.2 some
  clear some
  induction D with
  | nil => simp [sum]
  | cons j D ih =>
    have ⟨_, rest⟩ := ih (by grind)
    simp only [sum, List.mem_cons, exists_eq_or_imp]
    have := h j (.head _); generalize (∃ j, j ∈ D ∧ c j) = p at rest; grind only
theorem square_nonneg (a : K) : 0 ≤ a ^ 2 := OrderedRing.sq_nonneg
theorem div_nonneg {a b : K} (ha : 0 ≤ a) (hb : 0 < b) : 0 ≤ a / b :=
  Field.div_eq_mul_inv a b ▸ OrderedRing.mul_nonneg ha (Std.le_of_lt (Field.IsOrdered.inv_pos_iff.mpr hb))
theorem add_pos_nonneg {a b : K} (ha : 0 < a) (hb : 0 ≤ b) : 0 < a + b := by grind
theorem add_nonneg {a b : K} (ha : 0 ≤ a) (hb : 0 ≤ b) : 0 ≤ a + b := by grind
theorem sum_nonneg {f : Int → K} (h : ∀ j, j ∈ D → c j → 0 ≤ f j) : 0 ≤ sum D c f := by
  induction D <;> simp only [sum] <;> grind
theorem ne_of_pos {a : K} (h : 0 < a) : a ≠ 0 := by grind
theorem mul_ne {a b : K} (ha : a ≠ 0) (hb : b ≠ 0) : a * b ≠ 0 := by grind
theorem between {a x b : K} (low : a < x) (high : x < b) : 0 < (x - a) * (b - x) :=
  OrderedRing.mul_pos (by grind) (by grind)

section
variable {a b x y : K}
theorem gap_eq (h : a - b = x - y) : (a = b) = (x = y) := by grind
theorem gap_lt (h : a - b = x - y) : (a < b) = (x < y) := by grind
theorem gap_le (h : a - b = x - y) : (a ≤ b) = (x ≤ y) := by grind
end

/-! ### Logarithms -/
section
open Reals
variable {a b : K}
theorem log_one : log (1 : K) = 0 := by
  have := log_mul (K := K) OrderedRing.zero_lt_one OrderedRing.zero_lt_one; grind
theorem log_div (ha : 0 < a) (hb : 0 < b) : log (a / b) = log a + -log b := by
  have := log_mul (div_pos ha hb) hb; rw [show a / b * b = a by grind] at this; grind
theorem log_pow (n : Nat) (h : 0 < a) : log (a ^ n) = n * log a := by
  induction n <;> simp only [Semiring.pow_zero, Semiring.pow_succ, log_one, log_mul (pow_pos h) h,
    Semiring.natCast_zero, Semiring.natCast_succ, *] <;> grobner
theorem log_of_exp (a : K) : log (exp a) = a := (log_exp a).2
theorem exp_add (a b : K) : exp (a + b) = exp a * exp b := by
  rw [← exp_log (OrderedRing.mul_pos (log_exp a).1 (log_exp b).1), log_mul (log_exp a).1 (log_exp b).1,
    log_of_exp, log_of_exp]
theorem exp_zero : exp (0 : K) = 1 := by rw [← log_one, exp_log OrderedRing.zero_lt_one]
theorem exp_neg (a : K) : exp (-a) = 1 / exp a := by
  have := exp_add (-a) a; rw [AddCommGroup.neg_add_cancel, exp_zero] at this; grind
end

attribute [congr] prod_congr extreme_congr sum_congr branch_congr
-- Otherwise Lean writes them out, at great cost, to find that two terms differ.
attribute [irreducible] E sum prod extreme range

/-- Shows a side condition. -/
syntax "side" : tactic
macro_rules | `(tactic| side) => `(tactic| first
  | with_reducible assumption
  | with_reducible first | exact (Reals.log_exp _).1 | exact nodup_range _ _ | exact True.intro | exact square_nonneg _
  | ((with_reducible apply_assumption -exfalso) <;> with_reducible assumption)
  | omega
  | ((with_reducible apply exists_in_range); grind)
  | ((with_reducible apply OrderedRing.nonneg_intCast_of_nonneg); grind)
  | ((with_reducible apply exists_in_set); assumption)
  | ((with_reducible first | apply sum_pos | apply sum_nonneg) <;> intros <;> side)
  | ((with_reducible first | apply OrderedRing.mul_pos | apply div_pos | apply pow_pos | apply mul_ne) <;> side)
  | grind
  | ((with_reducible first | apply Int.mul_ne_zero | apply Int.mul_pos) <;> side)
  | ((with_reducible first | apply ne_of_pos | apply add_pos_nonneg | apply Std.le_of_lt) <;> side)
  | ((with_reducible first | apply OrderedRing.mul_nonneg | apply div_nonneg | apply add_nonneg) <;> side)
  | (split <;> side))

/-- Takes logarithms and exponentials apart. -/
macro "take_apart" : tactic => `(tactic| try simp (disch := side) only [Reals.log_mul, log_div, log_pow, log_one,
  log_of_exp, exp_add, exp_neg, exp_zero, Reals.exp_log])

/-- Shows `Reads`. -/
macro "reads" : tactic => `(tactic| (intro _ _ same; first
  | (dsimp only; done)
  | with_reducible rfl
  | simp +contextual (disch := grind) only [same]))

/-- Writes out sums over listed sets. -/
macro "list_sums" : tactic => `(tactic| try simp only [sum, prod, every, if_true, if_false, Int.reduceEq, Int.reduceNe, Int.reduceNeg])

macro "list_members" : tactic => `(tactic| try simp only [List.mem_cons, List.not_mem_nil, exists_eq_or_imp,
  forall_eq_or_imp, false_and, exists_false, false_implies, implies_true])

/-- Ends the rule `count`. -/
macro "counted" : tactic => `(tactic| simp only [List.length, Int.natCast_add, Int.cast_ofNat_Int, Ring.intCast_add,
  Ring.intCast_sub, Ring.intCast_neg, Ring.intCast_mul, Ring.intCast_ofNat, cast_self] <;> grind)

/-- Shows an identity of arithmetic. -/
macro "algebra" : tactic => `(tactic| first
  | with_reducible rfl
  | ((try simp only [Dual.div_eq]) <;> grind)
  | ((with_reducible apply Dual.ext) <;> differentiate <;> grind))

/-- Shows that two comparisons have the same difference of sides. -/
macro "compared" : tactic => `(tactic| first
  | ((with_reducible first | apply gap_eq | apply gap_lt | apply gap_le); algebra)
  | grind)

/-- Shows an identity of arithmetic whose parts may lie beneath sums. -/
syntax "alike" : tactic
macro_rules | `(tactic| alike) => `(tactic| first
  | with_reducible rfl
  | ((with_reducible apply sum_same); intros; alike)
  | ((with_reducible refine congrArg (E _) (funext fun _ => ?_)); alike)
  | algebra
  | ((with_reducible first | refine congr (congrArg _ ?_) ?_ | refine congrArg _ ?_) <;> alike))

end General
