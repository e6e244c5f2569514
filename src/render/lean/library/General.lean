/-! ## Definitions for statements with unknowns

Indices and the members of sets are integers, a set is a list without repeats, and a table is a
function. Division by 0 has a value in Lean, so each statement comes with its side conditions. -/

namespace General
open Lean.Grind (CommRing Semiring Ring)
attribute [scoped instance] Semiring.natCast Ring.intCast
open Classical
variable {R K : Type} [CommRing R] [Reals K]

scoped notation "if? " c " then " a " else " b => @ite _ c (Classical.propDecidable c) a b

def range (low high : Int) : List Int := (List.range (high + 1 - low).toNat).map fun (n : Nat) => low + n

/-- The sum of `f j` over the `j` in the list at which `c j` holds. -/
noncomputable def sum : List Int → (c : Int → Prop) → (f : Int → R) → R
  | [], _, _ => 0
  | j :: rest, c, f => (if c j then f j else 0) + sum rest c f

noncomputable def prod : List Int → (c : Int → Prop) → (f : Int → R) → R
  | [], _, _ => 1
  | j :: rest, c, f => (if c j then f j else 1) * prod rest c f

/-- No condition. -/
abbrev every : Int → Prop := fun _ => True

def mean [Div R] (D : List Int) (c : Int → Prop) (f : Int → R) : R := sum D c f / sum D c fun _ => 1

def smaller (a b : K) : K := if a ≤ b then a else b
def larger (a b : K) : K := if a ≥ b then a else b
def absolute (a : K) : K := if a ≥ 0 then a else -a

/-- With `smaller` the least of the terms, and with `larger` the greatest. -/
def extreme (pick : K → K → K) (D : List Int) (c : Int → Prop) (f : Int → K) : K :=
  match (D.filter (c ·)).map f with
  | [] => 0
  | first :: rest => rest.foldr pick first

/-! ### Derivatives. The gradient of `x : Dual K` is `x.slope`. -/

/-- A number and its derivative along one coordinate. The operations are the rules of differentiation. -/
@[ext] structure Dual (K : Type) where
  value : K
  slope : K

namespace Dual
def const (x : K) : Dual K := ⟨x, 0⟩
instance : Add (Dual K) := ⟨fun a b => ⟨a.value + b.value, a.slope + b.slope⟩⟩
instance : Neg (Dual K) := ⟨fun a => ⟨-a.value, -a.slope⟩⟩
instance : Mul (Dual K) := ⟨fun a b => ⟨a.value * b.value, a.slope * b.value + a.value * b.slope⟩⟩
instance : Inv (Dual K) := ⟨fun a => ⟨a.value⁻¹, -a.slope * a.value⁻¹ * a.value⁻¹⟩⟩
instance : Div (Dual K) := ⟨fun a b => a * b⁻¹⟩
def log (a : Dual K) : Dual K := ⟨Reals.log a.value, a.slope / a.value⟩
def exp (a : Dual K) : Dual K := ⟨Reals.exp a.value, Reals.exp a.value * a.slope⟩
def sqrt (a : Dual K) : Dual K := ⟨Reals.sqrt a.value, a.slope / (2 * Reals.sqrt a.value)⟩

theorem value_add (a b : Dual K) : (a + b).value = a.value + b.value := rfl
theorem slope_add (a b : Dual K) : (a + b).slope = a.slope + b.slope := rfl
theorem value_neg (a : Dual K) : (-a).value = -a.value := rfl
theorem slope_neg (a : Dual K) : (-a).slope = -a.slope := rfl
theorem value_mul (a b : Dual K) : (a * b).value = a.value * b.value := rfl
theorem slope_mul (a b : Dual K) : (a * b).slope = a.slope * b.value + a.value * b.slope := rfl

local macro "by_parts" : tactic => `(tactic| (
  intros; apply Dual.ext <;>
    dsimp only [value_add, slope_add, value_neg, slope_neg, value_mul, slope_mul] <;> grobner))

instance : CommRing (Dual K) :=
  letI : ∀ n, OfNat (Dual K) n := fun n => ⟨const (OfNat.ofNat n)⟩
  have number (n) : (OfNat.ofNat n : Dual K) = ⟨OfNat.ofNat n, 0⟩ := rfl
  { natCast := ⟨fun n => const n⟩
    intCast := ⟨fun n => const n⟩
    nsmul := ⟨fun n a => const (n : K) * a⟩
    zsmul := ⟨fun n a => const (n : K) * a⟩
    npow := ⟨fun a n => n.repeat (· * a) 1⟩
    sub a b := a + -b
    add_zero := by rw [number]; by_parts
    mul_one := by rw [number]; by_parts
    zero_mul := by rw [number]; by_parts
    neg_add_cancel := by rw [number]; by_parts
    add_comm := by by_parts
    add_assoc := by by_parts
    mul_comm := by by_parts
    mul_assoc := by by_parts
    left_distrib := by by_parts
    right_distrib := by by_parts
    one_mul := by rw [number]; by_parts
    mul_zero := by rw [number]; by_parts
    pow_zero _ := rfl
    pow_succ _ _ := rfl
    sub_eq_add_neg _ _ := rfl
    nsmul_eq_natCast_mul _ _ := rfl
    ofNat_succ n := Dual.ext (Semiring.ofNat_succ n) (Semiring.add_zero _).symm
    ofNat_eq_natCast n := congrArg const (Semiring.ofNat_eq_natCast n)
    intCast_ofNat n := congrArg const (Ring.intCast_ofNat n)
    intCast_neg n := Dual.ext (Ring.intCast_neg n) Lean.Grind.AddCommGroup.neg_zero.symm
    zsmul_natCast_eq_nsmul n a := congrArg (const · * a) (Ring.intCast_natCast n)
    neg_zsmul n a := show const ((-n : Int) : K) * a = -(const (n : K) * a) by
      simp only [const, Ring.intCast_neg]; by_parts }
end Dual

/-! ### Givens -/

abbrev IsSet (S : List Int) : Prop := S.Nodup ∧ ∃ y, y ∈ S

abbrev IsLaw (S : List Int) (p : Int → K) : Prop := (∀ y ∈ S, 0 < p y) ∧ sum S every p = 1

/-- A law whose masses still sum to 1 as the coordinate moves. -/
abbrev IsPolicy (S : List Int) (p : Int → Dual K) : Prop :=
  IsLaw S (fun y => (p y).value) ∧ sum S every (fun y => (p y).slope) = 0

/-! ### Expectation -/

/-- `ω k i` is the outcome of the draw with index `i` in family `k`. A lone draw has the index 0. -/
abbrev World := Nat → Int → Int

def World.start : World := fun _ _ => 0

def World.set (ω : World) (k : Nat) (i y : Int) : World := fun l j => if l = k ∧ j = i then y else ω l j

structure Family (R : Type) where
  indices : List Int
  outcomes : Int → List Int
  /-- By index, earlier draws and outcome. -/
  mass : Int → World → Int → R

abbrev Site (R : Type) := Nat × Int × Family R

def sites : Nat → List (Family R) → List (Site R)
  | _, [] => []
  | k, f :: rest => f.indices.map (k, ·, f) ++ sites (k + 1) rest

noncomputable def average (F : World → R) : List (Site R) → World → R
  | [], ω => F ω
  | (k, i, f) :: rest, ω => sum (f.outcomes i) every fun y => f.mass i ω y * average F rest (ω.set k i y)

/-- The sum, over the outcomes of each draw in turn, of the masses times `F`. -/
def E (draws : List (Family R)) (F : World → R) : R := average F (sites 0 draws) .start

/-- `P` holds of each family and its number. -/
def Each (P : Nat → Family R → Prop) : Nat → List (Family R) → Prop
  | _, [] => True
  | k, f :: rest => P k f ∧ Each P (k + 1) rest

/-- Each draw came out as one of its outcomes. -/
def Possible (draws : List (Family R)) (ω : World) : Prop :=
  Each (fun k f => ∀ i ∈ f.indices, ω k i ∈ f.outcomes i) 0 draws

end General
